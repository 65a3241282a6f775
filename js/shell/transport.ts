/** Values from the kernel, as core/transport.py packed them. */
import type { AnyModel } from "@anywidget/types";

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

export class Kernel {
  private waiting = new Map<string, PromiseWithResolvers<unknown>>();

  constructor(private model: AnyModel) {
    model.on("msg:custom", ({ id, result, error }, buffers) => {
      const asked = this.waiting.get(id);
      this.waiting.delete(id);
      if (error) asked?.reject(new Error(error));
      else asked?.resolve(unpack(result, buffers));
    });
  }

  /** Send a message that has no answer. Returns its id. */
  tell(name: string, args: object = {}): string {
    const id = Math.random().toString(36).slice(2);
    this.model.send({ id, name, args });
    return id;
  }

  request = <T>(name: string, args: object = {}): Promise<T> => {
    const asked = Promise.withResolvers<unknown>();
    this.waiting.set(this.tell(name, args), asked);
    return asked.promise as Promise<T>;
  };
}
