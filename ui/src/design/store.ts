import { create } from "zustand";
import type {
  ColorScheme,
  DesignToken,
  Image,
  InspectedElement,
  Pick,
  PreviewedElement,
  ProofTarget,
  Recording,
  Viewport,
} from "../api/protocol";
import type { Point, Size } from "../browser/geometry";
import type { Problem } from "../lib/problem";
import { createPersistedStore, withEntry } from "../shell/persisted";

export interface Adjustment {
  /** What the user typed, or the token's resolved value. */
  typed: string;
  token?: DesignToken;
  /** What the browser made of it in the preview. */
  computed?: string;
}

/** An element as the code gave it, and how the user was looking at it. */
export interface Original extends Omit<InspectedElement, "tokens" | "matches"> {
  /** The tab's address, where a pick has its frame's. */
  url: string;
  viewport: Viewport;
  scheme: ColorScheme | null;
  /** The targets by which recorded steps and earlier proofs mean this element. */
  aliases: ProofTarget[];
}

/** A picked element or region, with its note and its adjustments. */
export interface Pin {
  type: "pin";
  id: string;
  note: string;
  pick: Pick;
  /** Without it there is nothing to adjust, as in a region. */
  original?: Original;
  recording?: Recording;
  text?: string;
  /** By CSS property. */
  style: Record<string, Adjustment>;
  skipsProof?: boolean;
  /** A proof that was saved for a prompt which is not sent yet. */
  unsentProof?: string;
}

export interface Drawing {
  type: "drawing";
  id: string;
  note: string;
  url: string;
  size: Size;
  strokes: Point[][];
  picture?: Image;
  region?: Pick;
}

export type Item = Pin | Drawing;

/** What the user has not sent yet. */
export interface Design {
  items: Item[];
  /** What they say of the whole. */
  message: string;
}

export type Tool = "select" | "draw" | "browse";

interface DesignView {
  isOpen: boolean;
  tool: Tool;
  selected?: string;
  /** The drawing that takes further strokes, for as long as the page has not moved. */
  openDrawing?: string;
  /** The tokens at the selected element. */
  tokens: DesignToken[];
  /** What the user's other proofs expect of the selected element, by their names. */
  rivals: Record<string, string[]>;
  /** By item. Absent until the page has answered. */
  shown?: Record<string, PreviewedElement | undefined>;
  /** What a send is doing. */
  progress?: string;
  failure?: Problem & { unproved?: string };
}

const EMPTY: Design = { items: [], message: "" };

/** By project and browser, so that a design outlasts a change of chat. */
const useDesigns = createPersistedStore<{ designs: Record<string, Design> }>("designs", {
  designs: {},
});

export const useDesignView = create<DesignView>(() => ({
  isOpen: false,
  tool: "select",
  tokens: [],
  rivals: {},
}));

export function useDesign(key: string): Design {
  return useDesigns(({ designs }) => designs[key] ?? EMPTY);
}

export function getDesign(key: string): Design {
  return useDesigns.getState().designs[key] ?? EMPTY;
}

export function onDesignChange(listener: () => void): () => void {
  return useDesigns.subscribe(listener);
}

export function updateDesign(key: string, change: Partial<Design>) {
  const design = { ...getDesign(key), ...change };
  const isEmpty = design.items.length === 0 && !design.message;
  useDesigns.setState(({ designs }) => ({
    designs: withEntry(designs, key, isEmpty ? undefined : design),
  }));
}

export function getItem(key: string, id: string | undefined): Item | undefined {
  return getDesign(key).items.find((item) => item.id === id);
}

export function getPins(key: string): Pin[] {
  return getDesign(key).items.filter((item) => item.type === "pin");
}

export function addItem(key: string, item: Item) {
  updateDesign(key, { items: [...getDesign(key).items, item] });
}

/** Does nothing where the item has been removed meanwhile. */
export function updateItem(key: string, id: string, change: Partial<Pin> | Partial<Drawing>) {
  const changed = (item: Item) => (item.id === id ? ({ ...item, ...change } as Item) : item);
  updateDesign(key, { items: getDesign(key).items.map(changed) });
}

export function removeItems(key: string, isMeant: (item: Item) => boolean) {
  updateDesign(key, { items: getDesign(key).items.filter((item) => !isMeant(item)) });
}

export function newId(): string {
  return crypto.getRandomValues(new Uint32Array(2)).join("-");
}

export function isAdjusted({ text, style }: Pin): boolean {
  return text !== undefined || Object.keys(style).length > 0;
}

/** An element that was only selected asks for nothing. */
export function hasContent(item: Item): boolean {
  return item.type === "drawing" || item.note.trim() !== "" || isAdjusted(item);
}

export function toggleDesign() {
  useDesignView.setState(({ isOpen }) => ({ isOpen: !isOpen, tool: "select" }));
}

export function chooseTool(tool: Tool) {
  useDesignView.setState({ tool, openDrawing: undefined });
}
