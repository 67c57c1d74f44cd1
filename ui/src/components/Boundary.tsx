import { Component, type ReactNode } from "react";
import { RetryButton } from "./Button";
import { Notice } from "./Notice";

/** Keeps a part that cannot be drawn from taking the whole window with it. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    if (!this.state.error) return this.props.children;
    const retry = <RetryButton onClick={() => this.setState({ error: undefined })} />;
    return (
      <Notice tone="bad" title="This part could not be shown" actions={retry}>
        {this.state.error.message}
      </Notice>
    );
  }
}
