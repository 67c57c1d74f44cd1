import { Hash } from "lucide-react";
import { useState } from "react";
import { request } from "../api/client";
import type { Post, Project } from "../api/protocol";
import { EmptyState, Loading, MenuItem, Picker } from "../components";
import { useTopic } from "../lib/useTopic";
import { Page } from "../shell/Page";
import { ProblemNotice } from "../shell/ProblemNotice";
import { PostForm } from "./PostForm";
import { PostView } from "./PostView";

const DEFAULT_CHANNEL = "general";

/** Each first post with all that answers it, the newest thread first. */
function threadsOf(posts: Post[]): Post[][] {
  const byPost = new Map<number, Post[]>();
  for (const post of posts) {
    const thread = byPost.get(post.replyTo ?? -1) ?? [];
    thread.push(post);
    byPost.set(post.id, thread);
  }
  return [...new Set(byPost.values())].reverse();
}

export function ChannelsView({ project }: { project: Project }) {
  const { update, problem } = useTopic("channels", project.path, "posts");
  const [shown, setShown] = useState<string>();
  const all = update?.posts ?? [];
  const names = [...new Set([DEFAULT_CHANNEL, ...all.map(({ channel }) => channel)])];
  const threads = threadsOf(all.filter(({ channel }) => !shown || channel === shown));
  const channel = shown ?? DEFAULT_CHANNEL;

  const picker = (
    <Picker name="Channel" value={shown ? `#${shown}` : "All"}>
      {[undefined, ...names].map((name) => (
        <MenuItem key={name ?? ""} checked={name === shown} onSelect={() => setShown(name)}>
          {name ? `#${name}` : "All"}
        </MenuItem>
      ))}
    </Picker>
  );
  return (
    <Page title="Channels" controls={picker}>
      <PostForm
        draftKey={`channels ${project.path}`}
        label={`Write in #${channel}`}
        verb="Post"
        send={(text) => request("channel.send", { project: project.path, channel, text })}
      />
      {problem && <ProblemNotice problem={problem} />}
      {!update && !problem && <Loading>Reading the channels…</Loading>}
      {update && threads.length === 0 && (
        <EmptyState icon={Hash} title="No posts yet">
          Agents post their blockers, decisions and progress here. The manage agent also reads what
          you write.
        </EmptyState>
      )}
      {threads.map(
        ([post, ...replies]) => post && <PostView key={post.id} post={post} replies={replies} />,
      )}
    </Page>
  );
}
