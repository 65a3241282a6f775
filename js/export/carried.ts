/** A view's parts where there is no kernel, as export/carried.py wrote them into JSON. */
import type { Host } from "../shell/stage";
import { unpack } from "../shell/transport";

export interface Carried {
  parts: object;
  buffers: string[];
}

export function partsOf({ parts, buffers }: Carried): Host["part"] {
  const values = unpack(parts, buffers.map(decoded)) as Record<string, unknown>;
  return <T>(name: string) => values[name] as T;
}

function decoded(base64: string): DataView {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new DataView(bytes.buffer);
}
