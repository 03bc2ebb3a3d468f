/* Between pst-scope.c and pst-scope-family.c. */

#pragma once

#include <pthread.h>

#include "package/pst-scope-family.h"

typedef struct
{
  char *name;            /* "User::x" */
  const char *bare_name; /* the end of it */
  PstScope *scope;
  PstValue *value;
  char *expression;
  PstVariableFlags flags;
  gboolean is_being_computed;
  gboolean has_changed;
  guint64 computed_in; /* the evaluation that `value` belongs to */
} Variable;

/* What a variable, or else a recordset, held before the first write. */
typedef struct
{
  Variable *variable;
  PstValue *value;
  gboolean is_secret;
  gboolean has_changed;
  char *name;
  PstRecordset *rows;
} Former;

struct PstScope
{
  PstScope *parent;
  PstScope *root;
  GPtrArray *variables;
  GHashTable
    *namesakes; /* from a bare or full name to an array of those; NULL while they are few */
  GHashTable *recordsets; /* by name; NULL until it has one */
  PstScopeObserver observer;
  gpointer observer_data;
  GArray *undo; /* of Former; nullable */
  gboolean is_for_run;
  gboolean is_package; /* from above it, only the User variables and the recordsets are seen */

  /* Only in the root. */
  pthread_mutex_t lock; /* recursive, for the whole family */
  PstSecrets *secrets;
  guint depth;             /* of evaluations under way */
  guint64 n_evaluations;   /* outermost ones */
  guint64 n_unknown_reads; /* a rise tells an evaluation that it is provisional */
  guint64 n_secret_reads;  /* likewise, that its result is a secret */
};

/* Holds the family's lock to the end of a block. */
typedef pthread_mutex_t Locker;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (Locker, pthread_mutex_unlock)
#define LOCK(scope) G_GNUC_UNUSED g_autoptr (Locker) locker = lock (scope)

static inline Locker *
lock (const PstScope *self)
{
  pthread_mutex_lock (&self->root->lock);
  return &self->root->lock;
}

/* Under the lock. The first consumes @value; the others come before a write through @self. */
void pst_scope_put (PstScope *self, Variable *variable, PstValue *value, gboolean is_secret);
void pst_scope_note_variable (PstScope *self, Variable *variable);
void pst_scope_note_recordset (PstScope *self, const char *name);

/* Under the lock, around an evaluation. If that reads a secret and fails, the value that its error
 * quotes may be made from the secret in any way, so it is masked. */
typedef struct
{
  const PstScope *root;
  guint64 n_secret_reads;
  GError **error;
} PstSecretWatch;

static inline PstSecretWatch
pst_secret_watch_begin (const PstScope *scope, GError **error)
{
  return (PstSecretWatch){ scope->root, scope->root->n_secret_reads, error };
}

void pst_secret_watch_end (PstSecretWatch *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PstSecretWatch, pst_secret_watch_end)
