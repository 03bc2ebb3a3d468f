#include "config.h"

#include "network/pst-client.h"
#include "network/pst-mail-headers.h"
#include "package/pst-path-connection.h"
#include "tasks/pst-task-values.h"

/* The task's config. Both lists end with NULL. */
typedef struct
{
  GPtrArray *senders;
  GPtrArray *recipients;
  GPtrArray *headers;
} Envelope;

static const PstElementInfo message_info = {
  "message",
  N_ ("Message"),
  N_ ("The text of the mail, where it has several lines."),
  (const PstPropertyInfo[]){
    { PST_TEXT_KEY, PST_PROPERTY_LINES, N_ ("Text"), N_ ("Sent as it is written"), "" },
    { NULL },
  },
};

static const PstElementInfo attachment_info = {
  "attachment",
  N_ ("Attachments"),
  N_ ("A file that is sent along."),
  (const PstPropertyInfo[]){
    { "Path", PST_PROPERTY_INPUT_FILE, N_ ("File"), N_ ("It is an error if it is missing"),
      .flags = PST_PROPERTY_REQUIRED },
    { NULL },
  },
};

static void
envelope_free (Envelope *self)
{
  g_ptr_array_unref (self->senders);
  g_ptr_array_unref (self->recipients);
  g_ptr_array_unref (self->headers);
  g_free (self);
}

/* @header is NULL for addresses that stay hidden, and @addresses for those that get no mail. */
static void
add_addresses (
  Envelope *self, PstSettings *settings, const char *key, const char *header, GPtrArray *addresses)
{
  g_autoptr (GPtrArray) unused = g_ptr_array_new_with_free_func (g_free);
  const char *list = pst_settings_get_text (settings, key);
  g_autoptr (GError) error = NULL;
  g_autofree char *value = pst_mail_encode_addresses (
    list != NULL ? list : "", addresses != NULL ? addresses : unused, &error);

  if (value == NULL)
    pst_settings_report (settings, PST_SEVERITY_ERROR, key, "%s", error->message);
  else if (header != NULL && *value != '\0')
    g_ptr_array_add (self->headers, g_strconcat (header, ": ", value, NULL));
}

static gpointer
bind_task (PstSettings *settings)
{
  g_autoptr (GPtrArray) messages = pst_settings_list_children (settings, &message_info);
  Envelope *self = g_new (Envelope, 1);

  self->senders = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  self->recipients = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  self->headers = g_ptr_array_new_null_terminated (1, g_free, TRUE);
  pst_client_check (settings);
  if (messages->len + pst_settings_is_set (settings, "Body")
        + pst_settings_is_set (settings, "BodyFile")
      > 1)
    pst_settings_report (settings, PST_SEVERITY_ERROR, NULL, _ ("set only one of these: %s"),
                         "<message>, Body, BodyFile");
  add_addresses (self, settings, "From", "From", self->senders);
  add_addresses (self, settings, "ReplyTo", "Reply-To", NULL);
  add_addresses (self, settings, "To", "To", self->recipients);
  add_addresses (self, settings, "Cc", "Cc", self->recipients);
  if (self->recipients->len == 0)
    g_ptr_array_add (self->headers, g_strdup ("To: undisclosed-recipients:;"));
  add_addresses (self, settings, "Bcc", NULL, self->recipients);
  if (pst_settings_is_valid (settings) && self->senders->len != 1)
    pst_settings_report (settings, PST_SEVERITY_ERROR, "From", _ ("one address is required"));
  if (pst_settings_is_valid (settings) && self->recipients->len == 0
      && !pst_settings_is_provisional (settings, "Cc")
      && !pst_settings_is_provisional (settings, "Bcc"))
    pst_settings_report (settings, PST_SEVERITY_ERROR, "To", _ ("the mail has no recipient"));
  return self;
}

static void
add_headers (Envelope *self, const PstSettings *settings)
{
  static const char *const priorities[] = { "1 (Highest)", NULL, "5 (Lowest)" };
  const char *priority = priorities[pst_settings_get_integer (settings, "Priority")];
  g_autofree char *subject = pst_mail_encode_subject (pst_settings_get_text (settings, "Subject"));
  g_autofree char *id = g_uuid_string_random ();

  g_ptr_array_add (self->headers, g_strconcat ("Subject: ", subject, NULL));
  g_ptr_array_add (self->headers, pst_mail_make_date ());
  g_ptr_array_add (self->headers, g_strdup_printf ("Message-ID: <%s%s>", id,
                                                   strchr (self->senders->pdata[0], '@')));
  if (priority == NULL)
    return;
  g_ptr_array_add (self->headers, g_strconcat ("X-Priority: ", priority, NULL));
  g_ptr_array_add (self->headers, g_strconcat ("Importance: ",
                                               pst_settings_get_text (settings, "Priority"), NULL));
}

static char *
dup_body (PstTask *task, GError **error)
{
  const PstSettings *settings = pst_task_get_settings (task);
  g_autoptr (GPtrArray) messages = pst_settings_list_children (settings, &message_info);
  const char *file = pst_settings_get_text (settings, "BodyFile");
  g_autofree char *path = NULL;
  g_autofree char *text = NULL;
  gsize size;

  if (file == NULL)
    return g_strdup (messages->len > 0 ? pst_settings_get_text (messages->pdata[0], PST_TEXT_KEY)
                                       : pst_settings_get_text (settings, "Body"));
  path = pst_task_locate_input (task, file, error);
  if (path == NULL || !g_file_get_contents (path, &text, &size, error))
    return NULL;
  if (g_utf8_validate_len (text, size, NULL))
    return g_steal_pointer (&text);
  pst_fail (error, _ ("%s is not UTF-8 text; convert it, or attach it"), file);
  return NULL;
}

static gboolean
add_body (PstTask *task, curl_mime *mime, GError **error)
{
  gboolean is_html = pst_settings_get_integer (pst_task_get_settings (task), "IsHtml") != 0;
  g_autofree char *text = dup_body (task, error);
  g_autoptr (GRegex) line_end = g_regex_new ("\r\n?|\n", G_REGEX_RAW, 0, NULL);
  g_autofree char *lines = NULL;
  curl_mimepart *part = pst_curl.curl_mime_addpart (mime);

  if (text == NULL)
    return FALSE;
  lines = g_regex_replace_literal (line_end, text, -1, 0, "\r\n", 0, error);
  if (lines == NULL)
    return FALSE;
  pst_curl.curl_mime_data (part, lines, CURL_ZERO_TERMINATED);
  pst_curl.curl_mime_type (part,
                           is_html ? "text/html; charset=utf-8" : "text/plain; charset=utf-8");
  pst_curl.curl_mime_encoder (part, "quoted-printable");
  return TRUE;
}

static gboolean
attach (PstTask *task, curl_mime *mime, const char *file, GError **error)
{
  g_autofree char *path = pst_task_locate_input (task, file, error);
  g_autofree char *name = g_path_get_basename (file);
  g_autofree char *disposition = pst_mail_make_disposition (name);
  curl_mimepart *part = pst_curl.curl_mime_addpart (mime);

  if (path == NULL)
    return FALSE;
  if (!g_file_test (path, G_FILE_TEST_IS_REGULAR)
      || pst_curl.curl_mime_filedata (part, path) != CURLE_OK)
    return pst_fail (error, _ ("the attachment %s is missing or cannot be read"), file);
  pst_curl.curl_mime_encoder (part, "base64");
  pst_curl.curl_mime_headers (part, pst_curl.curl_slist_append (NULL, disposition), TRUE);
  pst_task_log (task, PST_EVENT_SEND_MAIL_TASK_INFO, _ ("Attaching %s"), file);
  return TRUE;
}

static gboolean
deliver (PstTask *task, PstClient *client, curl_mime *mime, GError **error)
{
  const PstSettings *settings = pst_task_get_settings (task);
  g_autoptr (GPtrArray) attachments = pst_settings_list_children (settings, &attachment_info);
  Envelope *envelope = pst_task_get_config (task);

  if (!add_body (task, mime, error))
    return FALSE;
  for (guint i = 0; i < attachments->len; i++)
    if (!attach (task, mime, pst_settings_get_text (attachments->pdata[i], "Path"), error))
      return FALSE;
  add_headers (envelope, settings);
  pst_client_begin (client, client->origin, TRUE);
  pst_client_set_pointer (client, CURLOPT_MAIL_FROM, envelope->senders->pdata[0]);
  pst_client_set_list (client, CURLOPT_MAIL_RCPT, (const char **) envelope->recipients->pdata);
  pst_client_set_list (client, CURLOPT_HTTPHEADER, (const char **) envelope->headers->pdata);
  pst_client_set_pointer (client, CURLOPT_MIMEPOST, mime);
  return pst_client_perform (client, error);
}

static gboolean
execute (PstTask *task, GError **error)
{
  g_autoptr (PstClient) client = pst_client_new (pst_task_get_settings (task), G_MAXINT64,
                                                 pst_task_get_cancellable (task), error);
  curl_mime *mime;
  gboolean is_sent;

  if (client == NULL)
    return FALSE;
  pst_task_log (task, PST_EVENT_SEND_MAIL_TASK_BEGIN, _ ("Sending through %s"), client->origin);
  mime = pst_curl.curl_mime_init (client->easy);
  is_sent = deliver (task, client, mime, error);
  pst_curl.curl_mime_free (mime);
  if (is_sent)
    pst_task_log (task, PST_EVENT_SEND_MAIL_TASK_END, _ ("The server has accepted the mail"));
  return is_sent;
}

static const PstPropertyInfo properties[] = {
  PST_TASK_NAME_PROPERTY,
  { "Connection", PST_PROPERTY_TEXT, N_ ("Connection"), N_ ("The name of an <smtp-connection>"),
    .flags = PST_PROPERTY_REQUIRED,
    .servers = (const PstElementInfo *const[]){ &pst_smtp_connection_info, NULL } },
  { "From", PST_PROPERTY_TEXT, N_ ("From"), N_ ("Such as Nightly load <etl@example.org>"),
    .flags = PST_PROPERTY_REQUIRED },
  { "To", PST_PROPERTY_TEXT, N_ ("To"), N_ ("Addresses, with semicolons or commas between") },
  { "Cc", PST_PROPERTY_TEXT, N_ ("Cc"), N_ ("Those who get a copy") },
  { "Bcc", PST_PROPERTY_TEXT, N_ ("Bcc"), N_ ("Those who get a copy, unseen by the others") },
  { "Subject", PST_PROPERTY_TEXT, N_ ("Subject"), N_ ("A line break in it becomes a space"), "" },
  { "Body", PST_PROPERTY_LINES, N_ ("Computed text"),
    N_ ("Stands in for the message, and a <bind> can compute it"), "", PST_PROPERTY_ADVANCED },
  { "BodyFile", PST_PROPERTY_INPUT_FILE, N_ ("Text file"),
    N_ ("Holds the text of the mail, in UTF-8"),
    .flags = PST_PROPERTY_ADVANCED | PST_PROPERTY_PART },
  PST_PATH_CONNECTION_PROPERTY ("BodyFile", N_ ("File connection")),
  { "IsHtml", PST_PROPERTY_BOOLEAN, N_ ("HTML"), N_ ("Whether the text is HTML"), "false",
    PST_PROPERTY_ADVANCED },
  { "ReplyTo", PST_PROPERTY_TEXT, N_ ("Reply to"), N_ ("Where answers go, if not to the sender"),
    .flags = PST_PROPERTY_ADVANCED },
  { "Priority", PST_PROPERTY_CHOICE, N_ ("Priority"), N_ ("How mail programs mark it"), "normal",
    PST_PROPERTY_ADVANCED, .choices = (const char *const[]){ "high", "normal", "low", NULL } },
  PST_TASK_PROPERTIES,
  { NULL },
};

const PstTaskInfo pst_send_mail_info = {
  { "send-mail", N_ ("Send Mail"), N_ ("Sends a mail, with files attached."), properties,
    (const PstElementInfo *const[]){ &message_info, &attachment_info, NULL } },
  &(const PstTaskClass){ bind_task, (GDestroyNotify) envelope_free, execute },
  PST_TASK_HEADING_FILES,
  N_ ("email smtp notify alert"),
};
