import { createContext, type ReactNode } from "react";
import type { Projection } from "./geometry";

/** What a feature above the browser adds to its panel. */
export interface Extension {
  /** In the toolbar. */
  button?: ReactNode;
  /** Beside the page, whose picture shrinks for it while its viewport stays. */
  panel?: ReactNode;
  /** Over the page, except while the user picks. */
  layer?: (page: Projection) => ReactNode;
}

export const PanelExtension = createContext<Extension>({});
