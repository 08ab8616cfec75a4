sources += files(
  'chunks.c',
  'fields.c',
  'instant.c',
  'model_fields.c',
  'model_reader.c',
  'model_writer.c',
  'recorder.c',
  'recording.c',
  'snapshot.c',
  'whole_file.c',
)
