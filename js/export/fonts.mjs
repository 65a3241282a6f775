// Copies the fonts of saved pictures, with their licences. resvg reads TrueType and not WOFF2.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { decompress } from "wawoff2";

export async function copyFonts(folder) {
  mkdirSync(folder, { recursive: true });
  const inter = "node_modules/@expo-google-fonts/inter";
  copyFileSync(`${inter}/400Regular/Inter_400Regular.ttf`, `${folder}/regular.ttf`);
  copyFileSync(`${inter}/600SemiBold/Inter_600SemiBold.ttf`, `${folder}/bold.ttf`);
  copyFileSync(`${inter}/LICENSE_FONT`, `${folder}/LICENSE-inter`);
  for (const [name, family, subset] of [
    ["chinese", "noto-sans-sc", "chinese-simplified"],
    ["japanese", "noto-sans-jp", "japanese"],
  ]) {
    const from = `node_modules/@fontsource/${family}`;
    const packed = readFileSync(`${from}/files/${family}-${subset}-400-normal.woff2`);
    writeFileSync(`${folder}/${name}.ttf`, await decompress(packed));
    copyFileSync(`${from}/LICENSE`, `${folder}/LICENSE-${family}`);
  }
}
