/* The document around a model, its target, and the steps of scoring a row. */

#include "config.h"

#include "models/pst-pmml-private.h"
#include "xml/pst-xml-input.h"

#define MAX_EXACT_INTEGER 9007199254740992.0

typedef struct PstPmmlTarget
{
  double minimum, maximum, factor, offset;
  guint rounding;
  double default_value;
} Target;

struct PstScorer
{
  const PstModel *model;
  double *values;
  PstScore score;
};

typedef struct
{
  const char *tag;
  const char *functions;
  void (*read) (PstPmmlReader *self, const xmlNode *element);
} Kind;

static const Kind kinds[] = {
  { "TreeModel", "classification regression", pst_pmml_read_tree },
  { "RegressionModel", "classification regression", pst_pmml_read_regression },
  { "NaiveBayesModel", "classification", pst_pmml_read_bayes },
  { "ClusteringModel", "clustering", pst_pmml_read_clustering },
};

static int
find_label_value (const PstModel *self, double value)
{
  for (guint i = 0; i < self->label_values->len; i++)
    if (g_array_index (self->label_values, double, i) == value)
      return (int) i;
  return -1;
}

guint
pst_pmml_get_label (PstPmmlReader *self, const xmlNode *element, const char *key)
{
  PstModel *model = self->model;
  double value = pst_pmml_require_value (self, element, key, model->label_type);
  int index = find_label_value (model, value);

  if (index >= 0)
    return index;
  if (model->label_type == PST_PMML_INTEGER && fabs (value) >= MAX_EXACT_INTEGER)
    pst_pmml_fail (self, element,
                   _ ("an integer category this large is not supported; make the target a string"));
  g_array_append_val (model->label_values, value);
  g_ptr_array_add (model->labels, (gpointer) pst_pmml_get (self, element, key, NULL));
  return model->labels->len - 1;
}

void
pst_pmml_normalise (double *probabilities, guint n_labels, gboolean are_logarithms)
{
  double greatest = -INFINITY, sum = 0;

  for (guint i = 0; i < n_labels; i++)
    greatest = fmax (greatest, probabilities[i]);
  for (guint i = 0; i < n_labels; i++)
    {
      if (are_logarithms)
        probabilities[i] = exp (probabilities[i] - greatest);
      sum += probabilities[i];
    }
  for (guint i = 0; i < n_labels; i++)
    probabilities[i] = sum != 0 ? probabilities[i] / sum : NAN;
}

double
pst_pmml_find_likeliest (const double *probabilities, const guint *labels, guint n_labels)
{
  guint best = labels[0];

  for (guint i = 0; i < n_labels; i++)
    if (isnan (probabilities[labels[i]]))
      return NAN;
    else if (probabilities[labels[i]] > probabilities[best])
      best = labels[i];
  return best;
}

static void
index_by_name (PstPmmlReader *self, GHashTable *index, const xmlNode *parent, const char *tag)
{
  FOR_EACH_ELEMENT (child, parent, tag)
  {
    const char *name = pst_pmml_get (self, child, "name", NULL);

    if (!g_hash_table_insert (index, (gpointer) name, child))
      pst_pmml_fail (self, child, _ ("two fields are named \"%s\""), name);
  }
}

static void
read_target_field (PstPmmlReader *self, const xmlNode *schema)
{
  const xmlNode *mining = NULL, *data;

  FOR_EACH_ELEMENT (child, schema, "MiningField")
  {
    const char *usage = pst_pmml_get (self, child, "usageType", "");

    if (!g_str_equal (usage, "target") && !g_str_equal (usage, "predicted"))
      continue;
    if (mining != NULL)
      pst_pmml_fail (self, child, _ ("a model with several target fields is not supported"));
    mining = child;
  }
  data = g_hash_table_lookup (self->data_fields, pst_pmml_get (self, mining, "name", ""));
  if (data == NULL || self->is_regression)
    return;
  self->model->label_type = pst_pmml_read_type (self, data);
  self->is_ordinal = g_str_equal (
    pst_pmml_get (self, pst_pmml_has (mining, "optype") ? mining : data, "optype", ""), "ordinal");
  FOR_EACH_ELEMENT (child, data, "Value")
  if (g_str_equal (pst_pmml_get (self, child, "property", "valid"), "valid"))
    pst_pmml_get_label (self, child, "value");
}

static void
read_target (PstPmmlReader *self, const xmlNode *targets)
{
  const xmlNode *element = pst_pmml_find (targets, "Target");
  Target *target = pst_pmml_new (self, Target, 1);

  if (pst_pmml_count (targets, "Target") > 1)
    pst_pmml_fail (self, targets, _ ("a model with several target fields is not supported"));
  pst_pmml_allow (self, element,
                  self->is_regression
                    ? "field optype castInteger min max rescaleConstant rescaleFactor"
                    : "field optype",
                  "TargetValue");
  FOR_EACH_ELEMENT (child, element, "TargetValue")
  pst_pmml_allow (self, child, self->is_regression ? "defaultValue" : "value displayValue",
                  "Partition");
  self->is_ordinal |= g_str_equal (pst_pmml_get (self, element, "optype", ""), "ordinal");
  *target = (Target){
    pst_pmml_get_value (self, element, "min", PST_PMML_DOUBLE),
    pst_pmml_get_value (self, element, "max", PST_PMML_DOUBLE),
    pst_pmml_get_number (self, element, "rescaleFactor", "1"),
    pst_pmml_get_number (self, element, "rescaleConstant", "0"),
    pst_pmml_choose (self, element, "castInteger", "none", "none round ceiling floor"),
    pst_pmml_get_value (self, pst_pmml_find (element, "TargetValue"), "defaultValue",
                        PST_PMML_DOUBLE),
  };
  self->model->target = target;
}

static void
read_model (PstPmmlReader *self, const xmlNode *element, const Kind *kind)
{
  const xmlNode *schema = pst_pmml_require (self, element, "MiningSchema");
  const xmlNode *local = pst_pmml_find (element, "LocalTransformations");

  self->is_regression = pst_pmml_choose (self, element, "functionName", NULL, kind->functions) == 1;
  pst_pmml_choose (self, element, "isScorable", "true", "true 1");
  pst_pmml_allow (self, schema, "", "MiningField");
  index_by_name (self, self->data_fields,
                 pst_pmml_require (self, element->parent, "DataDictionary"), "DataField");
  index_by_name (self, self->mining_fields, schema, "MiningField");
  index_by_name (self, self->derived_fields,
                 pst_pmml_find (element->parent, "TransformationDictionary"), "DerivedField");
  index_by_name (self, self->derived_fields, local, "DerivedField");
  if (!pst_pmml_is (element, "ClusteringModel"))
    read_target_field (self, schema);
  read_target (self, pst_pmml_find (element, "Targets"));
  kind->read (self, element);
  if (!self->is_regression && self->model->labels->len == 0)
    pst_pmml_fail (self, element, _ ("the model has no categories"));
}

static const xmlNode *
choose_model (PstPmmlReader *self, const xmlNode *root, const char *name)
{
  static const char *const others[] = { "Header", "MiningBuildTask", "DataDictionary",
                                        "TransformationDictionary", NULL };
  const xmlNode *chosen = NULL;

  FOR_EACH_ELEMENT (child, root, NULL)
  {
    if (g_strv_contains (others, (const char *) child->name)
        || (name != NULL && !g_str_equal (pst_pmml_get (self, child, "modelName", ""), name)))
      continue;
    if (chosen != NULL)
      pst_pmml_fail (self, child,
                     _ ("the file has several models; set ModelName to the modelName of one"));
    chosen = child;
  }
  if (chosen == NULL && name != NULL)
    pst_pmml_fail (self, root, _ ("no model has the modelName \"%s\""), name);
  else if (chosen == NULL)
    pst_pmml_fail (self, root, _ ("the file has no model"));
  return self->error == NULL ? chosen : NULL;
}

static void
read_document (PstPmmlReader *self, xmlDoc *document, const char *name)
{
  const xmlNode *root = xmlDocGetRootElement (document);
  const xmlNode *element;

  if (!pst_pmml_is (root, "PMML"))
    pst_pmml_fail (self, root, _ ("this is not PMML: it starts with <%s>"), root->name);
  if (document->intSubset != NULL && document->intSubset->children != NULL)
    pst_pmml_fail (self, root,
                   _ ("entities and other declarations in <!DOCTYPE> are not supported"));
  element = choose_model (self, root, name);
  for (gsize i = 0; i < G_N_ELEMENTS (kinds); i++)
    if (pst_pmml_is (element, kinds[i].tag))
      {
        read_model (self, element, &kinds[i]);
        return;
      }
  if (element != NULL)
    pst_pmml_fail (
      self, element,
      _ ("<%s> is not supported; the kinds of model that are: TreeModel, RegressionModel, "
         "NaiveBayesModel and ClusteringModel"),
      element->name);
}

static guint
hash_text (gconstpointer data)
{
  const PstText *text = data;
  guint hash = 0;

  for (gsize i = 0; i < text->size; i++)
    hash = hash * 33 + (guint8) text->data[i];
  return hash;
}

static gboolean
are_texts_equal (gconstpointer a, gconstpointer b)
{
  const PstText *first = a, *second = b;

  return pst_texts_are_equal (*first, *second);
}

PstModel *
pst_model_read (const char *path, const char *name, GCancellable *cancellable, GError **error)
{
  g_autoptr (PstXmlSession) session = pst_xml_session_new (cancellable);
  g_autoptr (xmlDoc) document = pst_xml_read_file (session, path, error);
  g_autoptr (PstModel) self = NULL;
  PstPmmlReader reader = { .path = path };
  GHashTable **indexes[] = { &reader.data_fields, &reader.mining_fields, &reader.derived_fields,
                             &reader.fields };

  if (document == NULL)
    return NULL;
  reader.model = self = g_new0 (PstModel, 1);
  self->texts = g_hash_table_new (hash_text, are_texts_equal);
  self->fields = g_ptr_array_new ();
  self->inputs = g_ptr_array_new ();
  self->labels = g_ptr_array_new ();
  self->label_values = g_array_new (FALSE, FALSE, sizeof (double));
  for (gsize i = 0; i < G_N_ELEMENTS (indexes); i++)
    *indexes[i] = g_hash_table_new (g_str_hash, g_str_equal);
  read_document (&reader, document, name);
  for (gsize i = 0; i < G_N_ELEMENTS (indexes); i++)
    g_hash_table_unref (*indexes[i]);
  if (reader.error == NULL)
    return g_steal_pointer (&self);
  g_propagate_error (error, reader.error);
  return NULL;
}

void
pst_model_free (PstModel *self)
{
  g_hash_table_unref (self->texts);
  g_ptr_array_unref (self->fields);
  g_ptr_array_unref (self->inputs);
  g_ptr_array_unref (self->labels);
  g_array_unref (self->label_values);
  pst_arena_clear (&self->arena);
  g_free (self);
}

guint
pst_model_get_n_inputs (const PstModel *self)
{
  return self->inputs->len;
}

const char *
pst_model_get_input_name (const PstModel *self, guint input)
{
  return ((const PstPmmlField *) self->inputs->pdata[input])->name;
}

const char *
pst_model_get_label (const PstModel *self, guint index)
{
  return self->labels->pdata[index];
}

int
pst_model_find_label (const PstModel *self, const char *text)
{
  g_autoptr (PstValue) padded = pst_value_new_string (text);

  return find_label_value (self, pst_pmml_parse (self, self->label_type, padded->datum.text));
}

gboolean
pst_model_has_clusters (const PstModel *self)
{
  return self->has_clusters;
}

gboolean
pst_model_has_probabilities (const PstModel *self)
{
  return self->has_probabilities;
}

PstType
pst_model_get_prediction_type (const PstModel *self)
{
  static const PstTypeKind types[] = { PST_TYPE_STRING, PST_TYPE_INT64, PST_TYPE_FLOAT32,
                                       PST_TYPE_FLOAT64, PST_TYPE_BOOL };

  return pst_type_of (self->labels->len > 0 ? types[self->label_type] : PST_TYPE_FLOAT64);
}

PstDatum
pst_model_get_prediction (const PstModel *self, const PstScore *score)
{
  const char *label;
  double value;

  if (self->labels->len == 0)
    return (PstDatum){ .real = score->prediction };
  label = pst_model_get_label (self, (guint) score->prediction);
  if (self->label_type == PST_PMML_STRING)
    return (PstDatum){ .text = { label, strlen (label) } };
  value = g_array_index (self->label_values, double, (guint) score->prediction);
  if (self->label_type == PST_PMML_FLOAT || self->label_type == PST_PMML_DOUBLE)
    return (PstDatum){ .real = value };
  return (PstDatum){ .integer = (gint64) value };
}

PstScorer *
pst_scorer_new (const PstModel *model, PstArena *arena)
{
  PstScorer *self = pst_arena_new (arena, PstScorer, 1);

  *self = (PstScorer){ model,
                       pst_arena_new0 (arena, double, model->fields->len),
                       { .probabilities = pst_arena_new (arena, double, model->labels->len) } };
  return self;
}

gboolean
pst_scorer_set (
  PstScorer *self, guint input, const PstType *type, const PstVector *values, gsize row)
{
  const PstPmmlField *field = self->model->inputs->pdata[input];
  PstValue given = { *type, pst_vector_is_null (values, row), pst_vector_get (values, type, row) };

  return pst_pmml_prepare (self->model, field, &given, &self->values[field->slot]);
}

static gboolean
derive_fields (PstScorer *self)
{
  for (guint slot = 0; slot < self->model->fields->len; slot++)
    {
      const PstPmmlField *field = self->model->fields->pdata[slot];
      double value;

      if (field->expression == NULL)
        continue;
      value = pst_pmml_evaluate (field->expression, self->values);
      self->values[slot] = pst_pmml_cast (field->type, value);
      if (!isnan (value) && isnan (self->values[slot]))
        return FALSE;
    }
  return TRUE;
}

static double
adjust (const Target *target, double y)
{
  if (!isfinite (y))
    return isnan (y) ? target->default_value : y;
  y = fmin (fmax (y, target->minimum), target->maximum) * target->factor + target->offset;
  return (double[]){ y, floor (y + 0.5), ceil (y), floor (y) }[target->rounding];
}

const PstScore *
pst_scorer_score (PstScorer *self)
{
  const PstModel *model = self->model;
  PstScore *score = &self->score;

  if (!derive_fields (self))
    return NULL;
  score->prediction = score->distance = NAN;
  for (guint i = 0; i < model->labels->len; i++)
    score->probabilities[i] = NAN;
  model->score (model, self->values, score);
  if (model->labels->len == 0)
    score->prediction = adjust (model->target, score->prediction);
  for (guint i = 0; i < model->labels->len && isnan (score->prediction); i++)
    score->probabilities[i] = NAN;
  return isinf (score->prediction) ? NULL : score;
}
