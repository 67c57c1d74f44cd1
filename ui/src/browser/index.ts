export { BrowserLiveBadge } from "./BrowserLiveBadge";
export { BrowserPanel } from "./BrowserPanel";
export { showContext } from "./commands";
export { handBack } from "./control";
export { PickChip } from "./PickChip";
export {
  isPickUnderWay,
  keepPicking,
  pickedAt,
  picksDelivered,
  startPicking,
  stopPicking,
  usePicking,
} from "./picking";
