/** The width of text where there is no canvas. */

/** export/fonts.py: a character's width, as a share of the font's size. */
declare function advance(codePoint: number, bold: boolean): number;

const advances = [new Map<string, number>(), new Map<string, number>()];

export function readFont(font: string): { size: number; bold: boolean } {
  const size = Number(/([\d.]+)px/.exec(font)?.[1] ?? 12);
  return { size, bold: /bold|\b[6-9]00 /.test(font) };
}

export function measureText(text: string, font = ""): { width: number } {
  const { size, bold } = readFont(font);
  const known = advances[Number(bold)];
  let width = 0;
  for (const character of String(text ?? "")) {
    if (!known.has(character)) known.set(character, advance(character.codePointAt(0) ?? 0, bold));
    width += known.get(character) ?? 0;
  }
  return { width: width * size };
}
