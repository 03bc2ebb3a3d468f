/* Changes to several files that happen together or not at all, even if the process is killed.
 *
 * Beside each target lie two hidden files while it is being published: its journal, which is also
 * the lock on it, and its staged data. Every journal of one commit holds the same list of changes.
 * No target is touched until the first journal is marked as committed, and each step after that can
 * be repeated, so whoever finds a journal completes the changes if the mark is there and discards
 * them if not. A lone replacement is one rename and leaves its journal empty.
 *
 * A set is a lock with no target of its own. Its staged data is a folder, which holds that of its
 * members: changes that have no journal and no lock but the set's. */

#pragma once

#include "formats/pst-witness.h"

#define PST_CHANGE_REPLACE ((goffset) -1)
#define PST_CHANGE_SET ((goffset) -2)

typedef struct PstFileChange PstFileChange;
struct PstFileChange
{
  char *path;
  char *staged_path;
  goffset offset;           /* one of the above, or the size of the target that is appended to */
  goffset skip_bytes;       /* an append leaves out this much of the staged data, */
  GBytes *glue;             /* and puts this in front of the rest */
  GPtrArray *members;       /* a set's */
  const PstFileChange *set; /* a member's */

  char *journal_path; /* NULL for a member */
  int journal_fd;     /* open while locked */
  gboolean owned;     /* the hidden files belong to this commit, not to a later one */
};

typedef struct
{
  GCancellable *cancellable;
  GPtrArray *changes; /* by path once locked, so that two runs never wait for each other */
  gboolean recorded;
  gboolean is_owed;   /* rows have been committed with it, so a failure discards nothing */
  gboolean is_synced; /* its record is to outlast the machine */
  char *id;           /* once recorded */
  char *witness_path; /* these two are removed with it; nullable */
  char *link_path;

  /* For settling what it finds. Without `news`, files that are set aside are an error. */
  gconstpointer package;
  char **news;
} PstJournal;

PstJournal *pst_journal_new (GCancellable *cancellable);

/* Unlocks, and discards whatever is staged. */
void pst_journal_free (PstJournal *self);

/* A replacement of the resolved @path, until the caller makes it an append. */
PstFileChange *pst_journal_add (PstJournal *self, const char *path);

/* The same within the locked @set, in whose staged folder the data is named @number. */
PstFileChange *pst_journal_add_member (PstFileChange *set, const char *path, guint number);

/* The steps, in order. The caller stages the data between the first two. */
gboolean pst_journal_lock (PstJournal *self, GError **error);
gboolean pst_journal_prepare (PstJournal *self, GError **error);
gboolean pst_journal_commit (PstJournal *self, GError **error);

/* Before locking. */
void pst_journal_remove (PstJournal *self, PstFileChange *change);

/* Once prepared. Recording makes a lone replacement one that a later run can complete too. */
gboolean pst_journal_record (PstJournal *self, gboolean syncs, GError **error);
const char *pst_journal_get_id (const PstJournal *self);
const char *pst_journal_get_first_path (const PstJournal *self);

/* Of PstFileChange: the files that it changes, with each set's members in its place. */
GPtrArray *pst_journal_list_targets (const PstJournal *self);

/* Marks the commit @id, which a killed run had prepared, as one to complete or to discard. */
gboolean pst_journal_force (const char *first_path,
                            const char *id,
                            gboolean completes,
                            GCancellable *cancellable,
                            GError **error);

/* pst-journal-apply.c. Sets errno, to ESTALE if another program has changed what it appends to. */
gboolean pst_file_change_apply (const PstFileChange *change);

/* All of pst_journal_list_targets(). A failure undoes them, or else names what stays published. */
gboolean pst_file_changes_apply (const GPtrArray *targets, GError **error);

/* pst-receipt.c; pst-publisher.h describes them. */
char *pst_journal_dup_receipt (const PstJournal *self);
gboolean pst_journal_redeem (const char *receipt,
                             gboolean completes,
                             GCancellable *cancellable,
                             gboolean *is_published,
                             GError **error);

/* Settles what a killed run left beside the resolved @path. Waits for one that is still running. */
gboolean pst_journal_recover (const char *path, GCancellable *cancellable, GError **error);

/* The same with a new journal. */
gboolean pst_journal_visit (PstJournal *self, const char *path, GError **error);

/* Unlocks, and leaves everything for whoever comes next. */
void pst_journal_abandon (PstJournal *self);

/* pst-witness.c; pst-witness.h describes them. */
char *pst_journal_dup_witness_path (const PstJournal *self);
gboolean pst_journal_leave_witness (PstJournal *self,
                                    const char *testimony,
                                    const char *link_prefix,
                                    GError **error);

/* For a killed run's, once it is reclaimed. Without a witness, the verdict is to discard. */
gboolean pst_journal_hear_witness (PstJournal *self, PstVerdict *verdict, GError **error);
gboolean pst_journal_set_aside (PstJournal *self, char **news, GError **error);
char *pst_journal_name_targets (const PstJournal *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (PstJournal, pst_journal_free)
