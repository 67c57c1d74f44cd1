import { useEffect, useState, type ComponentType } from "react";

/**
 * A component whose code is loaded when it is first shown, and so costs nothing at the start.
 * React's own `lazy` would hold it back for 300 ms, though the disk gives it at once.
 */
export function onFirstUse<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  let loaded: ComponentType<Props> | undefined;

  return function LoadedOnFirstUse(props: Props) {
    const [Component, setComponent] = useState(() => loaded);
    const [failure, setFailure] = useState<Error>();
    useEffect(() => {
      if (Component) return;
      load().then((component) => {
        loaded = component;
        setComponent(() => component);
      }, setFailure);
    }, [Component]);
    if (failure) throw failure;
    return Component ? <Component {...props} /> : null;
  };
}
