import { createContext, type ReactNode } from "react";
import type { Projection } from "./geometry";

/** What a feature above the browser adds to its panel. */
export interface Extension {
  /** In the toolbar. */
  button?: ReactNode;
  /** Beside or under the page, whose viewport keeps its width. */
  panel?: ReactNode;
  /** Over the page, except while the user picks. */
  layer?: (page: Projection) => ReactNode;
}

export const PanelExtension = createContext<Extension>({});
