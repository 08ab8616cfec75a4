// Unpacks what payload.py packed.

const ARRAY_TYPES = { f4: Float32Array, f8: Float64Array, u4: Uint32Array };

async function unpack(base64) {
  const text = atob(base64);
  const packed = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) packed[i] = text.charCodeAt(i);
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();

  const headerLength = new DataView(buffer).getUint32(0, true);
  const header = new TextDecoder().decode(new Uint8Array(buffer, 4, headerLength));
  return JSON.parse(header, (_, value) =>
    value?.array
      ? new ARRAY_TYPES[value.array](buffer, 4 + headerLength + value.offset, value.length)
      : value,
  );
}
