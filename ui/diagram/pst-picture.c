#include "config.h"

#include "diagram/pst-picture.h"

#include <cairo-svg.h>
#include <glib/gi18n-lib.h>
#include <math.h>

#include "diagram/pst-paint.h"
#include "pst-error.h"
#include "pst-strings.h"

#define MARGIN 48
#define PNG_SCALE 2.0
#define MAX_PNG_SIDE 32000.0 /* cairo's limit is a little higher */
#define MAX_PNG_PIXELS 64e6

struct PstPicture
{
  cairo_surface_t *recording;
  graphene_rect_t area;
};

PstPicture *
pst_picture_new (const PstDiagram *diagram, PstInk *ink)
{
  PstPicture *self = g_new0 (PstPicture, 1);

  self->area = pst_diagram_get_extent (diagram);
  graphene_rect_inset (&self->area, -MARGIN, -MARGIN);
  self->recording = cairo_recording_surface_create (
    CAIRO_CONTENT_COLOR_ALPHA,
    &(cairo_rectangle_t){ 0, 0, self->area.size.width, self->area.size.height });

  cairo_t *cr = cairo_create (self->recording);

  cairo_translate (cr, -self->area.origin.x, -self->area.origin.y);
  pst_ink_begin (ink, cr, 0);
  pst_ink_choose (ink, PST_TONE_BACKGROUND, 1);
  cairo_paint (cr);
  pst_paint_diagram (ink, diagram, &self->area);
  cairo_destroy (cr);
  return self;
}

void
pst_picture_free (PstPicture *self)
{
  cairo_surface_destroy (self->recording);
  g_free (self);
}

gboolean
pst_picture_check_path (const char *path, GError **error)
{
  return pst_path_has_suffix (path, ".svg") || pst_path_has_suffix (path, ".png")
         || pst_fail (error, _ ("the name of a picture must end in .svg or .png"));
}

static cairo_status_t
append_cb (void *bytes, const unsigned char *data, unsigned int length)
{
  g_byte_array_append (bytes, data, length);
  return CAIRO_STATUS_SUCCESS;
}

static cairo_status_t
replay (PstPicture *self, cairo_surface_t *surface, double scale)
{
  cairo_t *cr = cairo_create (surface);

  cairo_scale (cr, scale, scale);
  cairo_set_source_surface (cr, self->recording, 0, 0);
  cairo_paint (cr);

  cairo_status_t status = cairo_status (cr);

  cairo_destroy (cr);
  return status;
}

static cairo_status_t
encode_svg (PstPicture *self, GByteArray *bytes)
{
  cairo_surface_t *surface = cairo_svg_surface_create_for_stream (
    append_cb, bytes, self->area.size.width, self->area.size.height);

  cairo_svg_surface_set_document_unit (surface, CAIRO_SVG_UNIT_PX);

  cairo_status_t status = replay (self, surface, 1);

  cairo_surface_finish (surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status (surface);
  cairo_surface_destroy (surface);
  return status;
}

static cairo_status_t
encode_png (PstPicture *self, GByteArray *bytes)
{
  double width = self->area.size.width;
  double height = self->area.size.height;
  double scale = fmin (fmin (PNG_SCALE, MAX_PNG_SIDE / fmax (width, height)),
                       sqrt (MAX_PNG_PIXELS / (width * height)));
  cairo_surface_t *surface = cairo_image_surface_create (
    CAIRO_FORMAT_RGB24, (int) fmax (width * scale, 1), (int) fmax (height * scale, 1));
  cairo_status_t status = replay (self, surface, scale);

  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_write_to_png_stream (surface, append_cb, bytes);
  cairo_surface_destroy (surface);
  return status;
}

gboolean
pst_picture_save (PstPicture *self, const char *path, GError **error)
{
  g_autoptr (GByteArray) bytes = g_byte_array_new ();

  if (!pst_picture_check_path (path, error))
    return FALSE;

  cairo_status_t status =
    pst_path_has_suffix (path, ".svg") ? encode_svg (self, bytes) : encode_png (self, bytes);

  if (status != CAIRO_STATUS_SUCCESS)
    return pst_fail (error, _ ("cannot draw the picture: %s"), cairo_status_to_string (status));
  return g_file_set_contents (path, (const char *) bytes->data, bytes->len, error);
}
