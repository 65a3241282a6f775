/** Values from the kernel, as core/transport.py packed them. */

const ARRAYS = {
  int8: Int8Array,
  uint8: Uint8Array,
  int16: Int16Array,
  uint16: Uint16Array,
  int32: Int32Array,
  uint32: Uint32Array,
  float32: Float32Array,
  float64: Float64Array,
};

export function unpack(value: unknown, buffers: DataView[] = []): unknown {
  if (Array.isArray(value)) return value.map((item) => unpack(item, buffers));
  if (value === null || typeof value !== "object" || ArrayBuffer.isView(value)) return value;
  if ("$buffer" in value) return buffers[value.$buffer as number];
  if ("$array" in value && "bytes" in value) {
    const { buffer, byteOffset, byteLength } = unpack(value.bytes, buffers) as DataView;
    // A copy, since a typed array must be aligned and the message need not be.
    const bytes = buffer.slice(byteOffset, byteOffset + byteLength) as ArrayBuffer;
    return new ARRAYS[value.$array as keyof typeof ARRAYS](bytes);
  }
  return Object.fromEntries(Object.entries(value).map(([k, item]) => [k, unpack(item, buffers)]));
}
