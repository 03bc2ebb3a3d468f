#include "config.h"

#include "data/pst-budget.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "data/pst-huge-pages.h"

#define BLOCK_ALIGNMENT 64
#define SMALLEST_BLOCK ((gsize) 4096)
#define MIN_RELEASED_BYTES ((gsize) 64 << 10)
#define SIZES_PER_DOUBLING 4
#define N_SIZE_CLASSES (13 * SIZES_PER_DOUBLING)
#define MAX_POOLED_BYTES ((gsize) 48 << 20)

typedef struct FreeBlock
{
  struct FreeBlock *next;
} FreeBlock;

struct PstBudget
{
  PstBudget *parent;
  gsize limit_bytes;
  atomic_size_t used_bytes;
  atomic_size_t peak_bytes;

  /* A block fresh from the kernel costs a page fault for every 4 KiB, more than filling it does. */
  pthread_mutex_t pool_lock;
  FreeBlock *pool[N_SIZE_CLASSES];
  gsize pooled_bytes;
};

/* Rounds the size up to its class. Classes from N_SIZE_CLASSES on are too large to pool. */
static guint
round_to_class (gsize *size_bytes)
{
  gsize last_byte = MAX (*size_bytes, SMALLEST_BLOCK) - 1;
  guint shift = g_bit_storage (last_byte) - 3;
  gsize steps = (last_byte >> shift) + 1;

  *size_bytes = steps << shift;
  return (guint) ((gsize) (shift - 9) * SIZES_PER_DOUBLING + steps - 8);
}

static gsize
read_limit_file (const char *folder, const char *name)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *text = NULL;
  guint64 limit;

  if (g_file_get_contents (path, &text, NULL, NULL)
      && g_ascii_string_to_unsigned (g_strstrip (text), 10, 1, G_MAXSIZE, &limit, NULL))
    return limit;
  return G_MAXSIZE;
}

/* A limit on any group above ours binds us too. */
static gsize
read_control_group_limit (void)
{
  gsize limit = read_limit_file ("/sys/fs/cgroup/memory", "memory.limit_in_bytes");
  g_autofree char *groups = NULL;
  g_autofree char *folder = NULL;
  char *unified;

  if (!g_file_get_contents ("/proc/self/cgroup", &groups, NULL, NULL)
      || (unified = strstr (groups, "0::/")) == NULL)
    return limit;
  unified[strcspn (unified, "\n")] = '\0';
  folder = g_strconcat ("/sys/fs/cgroup", unified + strlen ("0::"), NULL);
  while (g_str_has_prefix (folder, "/sys/fs/cgroup"))
    {
      gsize here = read_limit_file (folder, "memory.max");

      limit = MIN (limit, here);
      *strrchr (folder, '/') = '\0';
    }
  return limit;
}

gsize
pst_budget_get_default_limit (void)
{
  gsize machine = (gsize) sysconf (_SC_PHYS_PAGES) * (gsize) sysconf (_SC_PAGESIZE);
  gsize group = read_control_group_limit ();

  return MIN (machine, group) / 2;
}

PstBudget *
pst_budget_new (PstBudget *parent, gsize limit_bytes)
{
  PstBudget *self = g_new0 (PstBudget, 1);

  self->parent = parent;
  self->limit_bytes = limit_bytes;
  pthread_mutex_init (&self->pool_lock, NULL);
  return self;
}

void
pst_budget_free (PstBudget *self)
{
  g_warn_if_fail (self->used_bytes == 0);
  for (guint size_class = 0; size_class < N_SIZE_CLASSES; size_class++)
    while (self->pool[size_class] != NULL)
      {
        FreeBlock *block = self->pool[size_class];

        self->pool[size_class] = block->next;
        g_aligned_free (block);
      }
  pthread_mutex_destroy (&self->pool_lock);
  g_free (self);
}

void
pst_budget_charge (PstBudget *self, gsize size_bytes)
{
  for (; self != NULL; self = self->parent)
    {
      gsize used = atomic_fetch_add (&self->used_bytes, size_bytes) + size_bytes;
      gsize peak = self->peak_bytes;

      while (used > peak && !atomic_compare_exchange_weak (&self->peak_bytes, &peak, used))
        continue;
    }
}

void
pst_budget_release (PstBudget *self, gsize size_bytes)
{
  for (; self != NULL; self = self->parent)
    self->used_bytes -= size_bytes;
}

gboolean
pst_budget_is_exceeded (const PstBudget *self)
{
  for (; self != NULL; self = self->parent)
    if (self->used_bytes > self->limit_bytes)
      return TRUE;
  return FALSE;
}

gsize
pst_budget_get_limit (const PstBudget *self)
{
  gsize limit = G_MAXSIZE;

  for (; self != NULL; self = self->parent)
    limit = MIN (limit, self->limit_bytes);
  return limit;
}

gsize
pst_budget_get_used (const PstBudget *self)
{
  return self->used_bytes;
}

gsize
pst_budget_get_peak (const PstBudget *self)
{
  return self->peak_bytes;
}

static PstBudget *
get_pool_owner (PstBudget *self, guint size_class)
{
  if (self == NULL || size_class >= N_SIZE_CLASSES)
    return NULL;
  while (self->parent != NULL)
    self = self->parent;
  return self;
}

static gpointer
allocate_block (gsize size_bytes)
{
  gboolean is_huge = size_bytes % PST_HUGE_PAGE_BYTES == 0;
  gpointer block = g_aligned_alloc (1, size_bytes, is_huge ? PST_HUGE_PAGE_BYTES : BLOCK_ALIGNMENT);

  if (is_huge)
    pst_prefer_huge_pages (block, size_bytes);
  return block;
}

/* The allocator keeps what is freed, in scraps that add up to much of a tight limit. */
static void
release_pages (char *block, gsize size_bytes)
{
  gsize page_bytes = (gsize) sysconf (_SC_PAGESIZE);
  gsize n_skipped = -(guintptr) block % page_bytes;

  if (size_bytes >= MIN_RELEASED_BYTES + n_skipped)
    madvise (block + n_skipped, (size_bytes - n_skipped) / page_bytes * page_bytes, MADV_DONTNEED);
}

gpointer
pst_budget_take_block (PstBudget *self, gsize *size_bytes)
{
  guint size_class = round_to_class (size_bytes);
  PstBudget *owner = get_pool_owner (self, size_class);
  FreeBlock *block = NULL;

  pst_budget_charge (self, *size_bytes);
  if (owner != NULL)
    {
      pthread_mutex_lock (&owner->pool_lock);
      block = owner->pool[size_class];
      if (block != NULL)
        {
          owner->pool[size_class] = block->next;
          owner->pooled_bytes -= *size_bytes;
        }
      pthread_mutex_unlock (&owner->pool_lock);
    }
  return block != NULL ? block : allocate_block (*size_bytes);
}

void
pst_budget_return_block (PstBudget *self, gpointer block, gsize size_bytes)
{
  guint size_class = round_to_class (&size_bytes);
  PstBudget *owner = get_pool_owner (self, size_class);

  pst_budget_release (self, size_bytes);
#ifdef __SANITIZE_ADDRESS__
  owner = NULL; /* a pooled block would hide a use after free */
#endif
  if (owner != NULL)
    {
      gsize room = MIN (MAX_POOLED_BYTES, pst_budget_get_limit (self) / 8);

      pthread_mutex_lock (&owner->pool_lock);
      if (owner->pooled_bytes + size_bytes <= room)
        {
          ((FreeBlock *) block)->next = owner->pool[size_class];
          owner->pool[size_class] = g_steal_pointer (&block);
          owner->pooled_bytes += size_bytes;
        }
      pthread_mutex_unlock (&owner->pool_lock);
      if (block != NULL && owner->peak_bytes > pst_budget_get_limit (owner) / 2)
        release_pages (block, size_bytes);
    }
  g_aligned_free (block);
}
