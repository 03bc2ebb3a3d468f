#include "config.h"

#include "network/pst-http.h"
#include "tasks/pst-task-values.h"

typedef struct
{
  const PstSettings *settings;
  PstOutputFile *file; /* nullable */
  GString *text;
} Response;

static const PstElementInfo query_info = {
  "query",
  N_ ("Query"),
  N_ ("Adds a name and a value to the address."),
  (const PstPropertyInfo[]){
    { "name", PST_PROPERTY_TEXT, N_ ("Name"), N_ ("Such as page"), .flags = PST_PROPERTY_REQUIRED },
    { "Value", PST_PROPERTY_TEXT, N_ ("Value"), N_ ("Any text; it is escaped"), "" },
    { NULL },
  },
};

static const PstElementInfo header_info = {
  "header",
  N_ ("Headers"),
  N_ ("Adds a header to the request."),
  (const PstPropertyInfo[]){
    { "name", PST_PROPERTY_TEXT, N_ ("Name"), N_ ("Such as Accept"),
      .flags = PST_PROPERTY_REQUIRED },
    { "Value", PST_PROPERTY_TEXT, N_ ("Value"), N_ ("One line"), "" },
    { NULL },
  },
};

static void
add_header (GStrvBuilder *lines, PstSettings *settings, const char *name, const char *key)
{
  const char *value = pst_settings_get_text (settings, key);
  g_autoptr (GError) error = NULL;
  g_autofree char *line = NULL;

  if (name == NULL || value == NULL)
    return;
  line = pst_http_make_header (name, value, &error);
  if (line != NULL)
    g_strv_builder_add (lines, line);
  else
    pst_settings_report (settings, PST_SEVERITY_ERROR, key, "%s", error->message);
}

/* The config is the list of headers. */
static gpointer
bind_task (PstSettings *settings)
{
  g_autoptr (GPtrArray) headers = pst_settings_list_children (settings, &header_info);
  g_autoptr (GStrvBuilder) lines = g_strv_builder_new ();
  const char *resource = pst_settings_get_text (settings, "Resource");

  pst_client_check (settings);
  pst_task_check_one_of (settings, FALSE,
                         (const char *[]){ "Body", "BodyFile", "BodyVariable", NULL });
  if (g_regex_match_simple ("^[a-z]+://", resource, G_REGEX_CASELESS, 0))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "Resource",
                         _ ("this is only the path; the server goes in the connection's Url"));
  add_header (lines, settings, "Content-Type", "ContentType");
  for (guint i = 0; i < headers->len; i++)
    add_header (lines, headers->pdata[i], pst_settings_get_text (headers->pdata[i], "name"),
                "Value");
  return g_strv_builder_end (lines);
}

static char *
dup_url (const PstSettings *settings, const PstClient *client)
{
  g_autoptr (GPtrArray) pairs = pst_settings_list_children (settings, &query_info);
  g_autoptr (GString) query = g_string_new (NULL);
  g_autofree char *path =
    g_uri_escape_string (pst_settings_get_text (settings, "Resource"),
                         G_URI_RESERVED_CHARS_SUBCOMPONENT_DELIMITERS ":@/?%", FALSE);

  for (guint i = 0; i < pairs->len; i++)
    {
      g_string_append (query, i > 0 ? "&" : "");
      g_string_append_uri_escaped (query, pst_settings_get_text (pairs->pdata[i], "name"), NULL,
                                   FALSE);
      g_string_append_uri_escaped (g_string_append_c (query, '='),
                                   pst_settings_get_text (pairs->pdata[i], "Value"), NULL, FALSE);
    }
  return pst_http_make_url (client, path, query->str);
}

/* @body stays NULL if there is none. The methods that start with P always have one. */
static gboolean
open_body (PstTask *task, GInputStream **body, GError **error)
{
  const PstSettings *settings = pst_task_get_settings (task);
  const char *text = pst_settings_get_text (settings, "Body");
  g_autoptr (GBytes) bytes = NULL;

  if (pst_settings_is_set (settings, "BodyFile"))
    *body = pst_task_open_input (task, pst_settings_get_text (settings, "BodyFile"), error);
  else if (pst_settings_is_set (settings, "BodyVariable"))
    bytes = pst_task_read_variable (settings, "BodyVariable", error);
  else if (*text != '\0' || *pst_settings_get_text (settings, "Method") == 'P')
    bytes = g_bytes_new (text, strlen (text));
  else
    return TRUE;
  if (bytes != NULL)
    *body = g_memory_input_stream_new_from_bytes (bytes);
  return *body != NULL;
}

static gboolean
take_cb (gpointer data, const char *bytes, gsize size_bytes, GError **error)
{
  Response *self = data;

  if (pst_settings_is_set (self->settings, "ResponseVariable")
      && g_string_append_len (self->text, bytes, (gssize) size_bytes)->len
           > (gsize) pst_settings_get_integer (self->settings, "MaximumResponseSize"))
    return pst_fail (error, _ ("the answer is larger than MaximumResponseSize; raise that, or use "
                               "ResponseFile instead of a variable"));
  return self->file == NULL || pst_output_file_write (self->file, bytes, size_bytes, error);
}

static gboolean
exchange (PstTask *task, PstClient *client, PstHttpRequest *request, GError **error)
{
  const PstSettings *settings = pst_task_get_settings (task);
  g_autofree char *url = dup_url (settings, client);
  gboolean is_answered;
  long status;

  request->url = url;
  is_answered = pst_http_send (client, request, error);
  status = pst_client_get_status (client);
  /* Without the query, which may hold a key. */
  pst_task_log (task, PST_EVENT_WEB_REQUEST, "%s %.*s: %ld", request->method,
                (int) strcspn (url, "?"), url, status);
  if (is_answered)
    return pst_task_store_integer (settings, "StatusVariable", status, error);
  pst_task_store_integer (settings, "StatusVariable", status, NULL);
  return pst_task_explain_time_out (settings, error);
}

static gboolean
execute (PstTask *task, GError **error)
{
  const PstSettings *settings = pst_task_get_settings (task);
  const char *path = pst_settings_get_text (settings, "ResponseFile");
  g_autoptr (PstClient) client = pst_client_new (settings, pst_task_get_deadline (settings),
                                                 pst_task_get_cancellable (task), error);
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GInputStream) body = NULL;
  g_autofree char *charset = NULL;
  Response response = { settings, NULL, text };
  PstHttpRequest request = {
    .method = pst_settings_get_text (settings, "Method"),
    .headers = pst_task_get_config (task),
    .decompresses = TRUE,
    .accepts_errors = !pst_settings_get_integer (settings, "FailOnErrorStatus"),
    .sink = take_cb,
    .sink_data = &response,
  };

  if (client == NULL || !open_body (task, &body, error)
      || (path != NULL && (response.file = pst_task_open_output (task, path, error)) == NULL))
    return FALSE;
  request.body = body;
  if (!exchange (task, client, &request, error))
    return FALSE;
  charset = pst_http_dup_charset (client);
  return pst_task_store_bytes (settings, "ResponseVariable", text, charset, error);
}

static gboolean
is_undoable_with (const PstSettings *settings)
{
  const char *method = pst_settings_get_text (settings, "Method");

  return g_str_equal (method, "GET") || g_str_equal (method, "HEAD");
}

static const PstPropertyInfo properties[] = {
  PST_TASK_NAME_PROPERTY,
  { "Connection", PST_PROPERTY_TEXT, N_ ("Connection"), N_ ("The name of an <http-connection>"),
    .flags = PST_PROPERTY_REQUIRED,
    .servers = (const PstElementInfo *const[]){ &pst_http_connection_info, NULL } },
  { "Method", PST_PROPERTY_CHOICE, N_ ("Method"), N_ ("What the server is asked to do"), "GET",
    .choices = (const char *const[]){ "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", NULL } },
  { "Resource", PST_PROPERTY_TEXT, N_ ("Path"), N_ ("Added to the connection's address"), "" },
  PST_TIME_OUT_PROPERTY,
  { "Body", PST_PROPERTY_LINES, N_ ("Text"), N_ ("What is sent, in UTF-8"), "",
    .group = N_ ("Request") },
  { "BodyFile", PST_PROPERTY_INPUT_FILE, N_ ("File"), N_ ("Is sent instead of a text") },
  { "BodyVariable", PST_PROPERTY_VARIABLE, N_ ("Variable"), N_ ("Is sent instead of a text"),
    .flags = PST_PROPERTY_ONLY_READ },
  { "ContentType", PST_PROPERTY_TEXT, N_ ("Content type"), N_ ("Such as application/json") },
  { "ResponseVariable", PST_PROPERTY_VARIABLE, N_ ("Answer to"),
    N_ ("The variable that takes the answer"), .group = N_ ("Response") },
  { "StatusVariable", PST_PROPERTY_VARIABLE, N_ ("Status to"),
    N_ ("The variable that takes the status, such as 200") },
  { "ResponseFile", PST_PROPERTY_OUTPUT_FILE, N_ ("Answer file"),
    N_ ("Takes the answer, and appears if the task succeeds") },
  PST_OVERWRITE_PROPERTY,
  { "FailOnErrorStatus", PST_PROPERTY_BOOLEAN, N_ ("Fail on an error status"),
    N_ ("Otherwise an error page is taken like any answer"), "true" },
  { "MaximumResponseSize", PST_PROPERTY_SIZE, N_ ("Largest answer"),
    N_ ("More than this for the variable is an error"), "16 MiB", PST_PROPERTY_ADVANCED, 1,
    1 << 30 },
  PST_TASK_PROPERTIES,
  { NULL },
};

const PstTaskInfo pst_web_request_info = {
  { "web-request", N_ ("Web Request"), N_ ("Sends an HTTP request, and keeps the answer."),
    properties, (const PstElementInfo *const[]){ &query_info, &header_info, NULL } },
  &(const PstTaskClass){ bind_task, (GDestroyNotify) g_strfreev, execute,
                         .is_undoable_with = is_undoable_with },
  PST_TASK_HEADING_FILES,
  N_ ("http rest api webhook service url"),
};
