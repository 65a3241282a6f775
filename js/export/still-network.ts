/** A network as SVG, by the code that draws it on the live canvas. */
import type { Brush } from "../network/brush";
import { Camera, type Viewport } from "../network/camera";
import { drawEdges, planEdges } from "../network/edges";
import { drawLabels } from "../network/labels";
import { drawNodes } from "../network/nodes";
import { Scene } from "../network/scene";
import type { Draw } from "./still";
import { SvgContext, SvgPath } from "./svg-context";

Object.assign(globalThis, { Path2D: SvgPath, devicePixelRatio: 2 });

const HEIGHT = 480;

export const stillNetwork: Draw = (host, { width }) => {
  const [scene, theme, svg] = [new Scene(host), host.theme(), new SvgContext()];
  // With no surface, the camera's gestures attach to nothing.
  const camera = new Camera(null as never, Boolean, () => {});
  const { viewport } = host.part<{ viewport: Viewport } | undefined>("viewpoint") ?? {};
  const height = viewport ? Math.round((width * viewport.height) / viewport.width) : HEIGHT;
  Object.assign(camera, { width, height });
  camera.fit(scene, scene.positions);
  if (viewport) camera.lookAt(viewport);
  camera.project(scene.positions);
  const context = svg as unknown as CanvasRenderingContext2D;
  const brush: Brush = { context, scene, camera, theme, reserved: [] };
  drawEdges(brush, ...planEdges(brush));
  drawNodes(brush, scene.ranked);
  drawLabels(brush, scene.ranked);
  // An inner svg cuts off what a zoom has pushed past the edges.
  const elements = `<svg width="${width}" height="${height}">${svg.elements.join("")}</svg>`;
  return { elements, height, theme };
};
