/** What every drawing function needs: the scene, the camera, the theme and a canvas. */
import type { Theme } from "../shell/stage";
import type { Camera } from "./camera";
import type { Scene } from "./scene";

/** Colours that follow the theme, as networks/colors.py numbers them. */
export const [PAPER, INK, EDGE] = [0x1ffffff, 0x122262b, 0x1aeb4bc];

export type Box = [left: number, top: number, width: number, height: number];

export interface Brush {
  context: CanvasRenderingContext2D;
  scene: Scene;
  camera: Camera;
  theme: Theme;
  /** Where controls lie over the drawing. */
  reserved: Box[];
}

export function css(color: number, theme: Theme): string {
  if (color === PAPER) return theme.background;
  if (color === INK) return theme.text;
  if (color === EDGE) return theme.dark ? "#7d8794" : "#8f98a3";
  return `#${color.toString(16).padStart(6, "0")}`;
}
