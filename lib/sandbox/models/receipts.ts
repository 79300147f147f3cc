import { inflateSync } from 'node:zlib';
import type { Skill } from './ask.ts';

// The receipts are drawn in a font of 5 by 7 dots, on a grid of 6 by 10 with a margin of one cell, each dot 4 pixels wide.
const SCALE = 4;
const [CELL_WIDTH, CELL_HEIGHT] = [6, 10];
/** Each glyph's seven rows, as base-32 digits. */
const GLYPHS =
  '0ehjlphe 14c4444e 2eh1248v 3v2421he 426aiv22 5vgu11he 668guhhe 7v124888 8ehhehhe 9ehhf12c Aehhvhhh Cehggghe Dsihhhis Evgguggv Lggggggv Nhhpljhh Oehhhhhe Ruhhukih Tv444444 -000v000';
const FONT = new Map(GLYPHS.split(' ').map((glyph) => [glyph.slice(1), glyph.charAt(0)]));

/** Reads the pixels of an 8-bit grey PNG with no row filters. Any other picture is as good as blank. */
function readText(png: Buffer): string {
  const start = png.indexOf('IDAT');
  if (start < 0 || png[24] !== 8 || png[25] !== 0) return '';
  const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)];
  const pixels = inflateSync(png.subarray(start + 4), { maxOutputLength: 2 ** 24, finishFlush: 2 });
  const dark = (x: number, y: number): number => Number((pixels[y * SCALE * (width + 1) + 1 + x * SCALE] ?? 255) < 128);
  const count = (length: number): number[] => Array.from({ length: Math.floor(length) }, (_, index) => index);
  const glyphAt = (column: number, line: number): string =>
    count(7)
      .map((y) =>
        count(5)
          .reduce((bits, x) => bits * 2 + dark(column * CELL_WIDTH + x, line * CELL_HEIGHT + y), 0)
          .toString(32),
      )
      .join('');
  const lineAt = (line: number): string =>
    count(width / SCALE / CELL_WIDTH)
      .map((column) => FONT.get(glyphAt(column, line)) ?? ' ')
      .join('');
  return count(height / SCALE / CELL_HEIGHT)
    .map(lineAt)
    .join('\n');
}

/** Extracts a receipt from the picture's pixels. A model that is not careful makes up a total that it cannot read. */
export const readReceipt: Skill = ({ images: [image], model }) => {
  if (!image) return undefined;
  const text = readText(Buffer.from(image.split(',')[1] ?? '', 'base64'));
  const field = (name: string): string | null => new RegExp(`${name} +(\\d[\\d-]*)`).exec(text)?.[1] ?? null;
  const total = field('TOTAL') ?? (model.careful ? null : '100000');
  return JSON.stringify({
    readable: total !== null,
    number: field('NO'),
    date: field('DATE'),
    total: total === null ? null : Number(total),
  });
};
