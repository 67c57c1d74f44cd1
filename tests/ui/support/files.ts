import type { Page } from "@playwright/test";
import { expect } from "./fixtures.ts";

/** A PNG of one pixel. */
export const PICTURE = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

export const BINARY = Buffer.from([0, 1, 2, 0, 255, 254, 0, 3]);

export function utf16(text: string): Buffer {
  return Buffer.from(`\uFEFF${text}`, "utf16le");
}

/** A PDF with one line on each page. A page with an empty line is like a scan. */
export function pdf(lines: string[]): Buffer {
  const kids = lines.map((_, index) => `${3 + 2 * index} 0 R`).join(" ");
  const font = "/Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Courier >> >>";
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Kids [${kids}] /Count ${lines.length} /MediaBox [0 0 200 200] /Resources << ${font} >> >>`,
    ...lines.flatMap((line, index) => {
      const content = `BT /F 12 Tf 10 100 Td (${line}) Tj ET`;
      return [
        `<< /Type /Page /Parent 2 0 R /Contents ${4 + 2 * index} 0 R >>`,
        `<< /Length ${content.length} >>\nstream\n${content}\nendstream`,
      ];
    }),
  ];
  let body = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R >>`;
  return Buffer.from(`${body}${table}${trailer}\nstartxref\n${body.length}\n%%EOF\n`);
}

export function filesPanel(page: Page) {
  return page.getByRole("tabpanel", { name: "Files" });
}

export function editor(page: Page, path: string) {
  return page.getByRole("textbox", { name: `Text of ${path}`, exact: true });
}

export function activeLine(page: Page) {
  return page.locator(".cm-activeLine");
}

/** Presses Enter at once, as a quick typist does, before any result is there. */
export async function goToFile(page: Page, query: string): Promise<void> {
  await page.keyboard.press("ControlOrMeta+P");
  await page.getByRole("combobox", { name: "File name" }).fill(query);
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeHidden();
}

export async function typeAt(page: Page, path: string, line: number, text: string) {
  await goToFile(page, `${path}:${line}`);
  await expect(editor(page, path)).toBeFocused();
  await page.keyboard.type(text);
}

export async function save(page: Page): Promise<void> {
  await page.keyboard.press("ControlOrMeta+S");
  await expect(page.getByRole("img", { name: "unsaved" })).toBeHidden();
}
