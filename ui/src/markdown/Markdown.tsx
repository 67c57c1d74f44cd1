import { createElement, Fragment, memo, useState, type ReactNode } from "react";
import { openExternal } from "../api/client";
import { CodeView, CopyButton, FileLink, LinkedText, reportError } from "../components";
import { readerOfGrowingText, type Block, type Node } from "./blocks";
import "./markdown.css";

function pathOf(href: string): string {
  const path = href.replace(/^file:\/\//i, "");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** A web address opens outside the window, which must never leave its own page. */
function Link({ href, children }: { href: string; children?: ReactNode }) {
  if (!/^(https?|mailto):/i.test(href)) {
    return (
      <FileLink isPath to={pathOf(href)} fallback={<span title={href}>{children}</span>}>
        {children}
      </FileLink>
    );
  }
  return (
    <a
      href={href}
      title={href}
      rel="noreferrer"
      onClick={(event) => {
        event.preventDefault();
        openExternal(href).catch(reportError);
      }}
    >
      {children}
    </a>
  );
}

function CodeBlock({ code, info }: { code: string; info: string }) {
  return (
    <div className="code-block">
      <CodeView code={code} language={/\w+/.exec(info)?.[0]} />
      <CopyButton label="Copy the code" text={code} />
    </div>
  );
}

/** Tags come from the parser's own few, and no attribute is passed on unread. */
function render({ token, children }: Node, isInLink = false): ReactNode {
  const content = children.map((child) => render(child, isInLink || token.type === "link_open"));
  const attribute = (name: string) => String(token.attrGet(name) ?? "");
  switch (token.type) {
    case "text":
      return isInLink ? token.content : <LinkedText text={token.content} />;
    case "softbreak":
      return "\n";
    case "code_inline":
      return <code>{isInLink ? token.content : <FileLink to={token.content} />}</code>;
    case "fence":
    case "code_block":
      return <CodeBlock code={token.content.replace(/\n$/, "")} info={token.info} />;
    case "link_open":
      return createElement(Link, { href: attribute("href") }, ...content);
    case "image":
      // Loading a picture would carry whatever a model wrote into its address to a stranger.
      return <Link href={attribute("src")}>Picture{token.content && `: ${token.content}`}</Link>;
    case "ordered_list_open":
      return createElement("ol", { start: Number(attribute("start") || 1) }, ...content);
    case "table_open":
      // It scrolls sideways, so the keyboard has to reach it.
      return createElement("table", { tabIndex: 0 }, ...content);
    case "th_open":
    case "td_open": {
      const textAlign = /center|right/.exec(attribute("style"))?.[0];
      return createElement(token.tag, { style: { textAlign } }, ...content);
    }
    default:
      return createElement(token.tag && !token.hidden ? token.tag : Fragment, null, ...content);
  }
}

/** While a reply streams, only its last block changes. */
const BlockView = memo(
  function BlockView({ node }: Block) {
    return render(node);
  },
  (before, after) => before.source === after.source,
);

/** HTML in the text stays text. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const [readBlocks] = useState(readerOfGrowingText);
  return (
    <div className="markdown">
      {readBlocks(text).map((block, index) => (
        <BlockView key={index} {...block} />
      ))}
    </div>
  );
});
