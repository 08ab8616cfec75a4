sources += files(
  'csv.c',
  'exporter.c',
  'gltf.c',
  'gltf_buffer.c',
  'gltf_json.c',
  'npz.c',
)
