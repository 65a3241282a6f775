/** As much of a canvas context as the network's drawing uses, writing SVG. */
import { format } from "echarts";
import { measureText, readFont } from "./measure";

const short = (value: number) => Math.round(value * 100) / 100;

export class SvgPath {
  protected data = "";
  /** Set while the path is one circle and nothing else. */
  protected circle = "";

  moveTo(x: number, y: number): void {
    this.data += `M${short(x)} ${short(y)}`;
  }

  lineTo(x: number, y: number): void {
    this.data += `L${short(x)} ${short(y)}`;
  }

  quadraticCurveTo(bendX: number, bendY: number, x: number, y: number): void {
    this.data += `Q${short(bendX)} ${short(bendY)} ${short(x)} ${short(y)}`;
  }

  /** Always a whole circle. */
  arc(x: number, y: number, radius: number): void {
    const r = short(radius);
    if (!this.data) this.circle = `circle cx="${short(x)}" cy="${short(y)}" r="${r}"`;
    else this.data += `a${r} ${r} 0 1 0 ${-2 * r} 0a${r} ${r} 0 1 0 ${2 * r} 0`;
  }

  get shape(): string {
    return this.circle || `path d="${this.data}"`;
  }
}

export class SvgContext extends SvgPath {
  readonly elements: string[] = [];
  fillStyle = "";
  strokeStyle = "";
  lineWidth = 1;
  globalAlpha = 1;
  font = "";
  private filled = false;

  beginPath(): void {
    this.data = this.circle = "";
    this.filled = false;
  }

  fill(path: SvgPath = this): void {
    this.elements.push(`<${path.shape} ${this.paint("fill")}/>`);
    this.filled = path === this;
  }

  /** A shape that was just filled stays one element. */
  stroke(): void {
    const start = this.filled ? this.elements.pop()?.slice(0, -2) : `<${this.shape} fill="none"`;
    this.elements.push(
      `${start} ${this.paint("stroke")} stroke-width="${short(this.lineWidth)}"/>`,
    );
  }

  fillRect(x: number, y: number, width: number, height: number): void {
    const box = `x="${short(x)}" y="${short(y)}" width="${short(width)}" height="${short(height)}"`;
    this.elements.push(`<rect ${box} ${this.paint("fill")}/>`);
  }

  measureText(text: string): { width: number } {
    return measureText(text, this.font);
  }

  private halo = "";

  /** The outline of the text that is filled next. */
  strokeText(): void {
    const line = `stroke-width="${this.lineWidth}" stroke-linejoin="round" paint-order="stroke"`;
    this.halo = ` ${this.paint("stroke")} ${line}`;
  }

  /** Centred on the point. */
  fillText(text: string, x: number, y: number): void {
    const { size, bold } = readFont(this.font);
    const place = `x="${short(x)}" y="${short(y + size * 0.35)}" text-anchor="middle"`;
    const look = `font-size="${size}" font-weight="${bold ? 600 : 400}" ${this.paint("fill")}`;
    this.elements.push(`<text ${place} ${look}${this.halo}>${format.encodeHTML(text)}</text>`);
    this.halo = "";
  }

  /** Never `opacity`, for which a rasterizer makes a layer of each element. */
  private paint(part: "fill" | "stroke"): string {
    const alpha = this.globalAlpha < 1 ? ` ${part}-opacity="${this.globalAlpha.toFixed(3)}"` : "";
    return `${part}="${this[`${part}Style`]}"${alpha}`;
  }
}
