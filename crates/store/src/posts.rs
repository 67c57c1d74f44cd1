use std::path::Path;

use porthole_protocol::{Post, PostId};

use crate::json::{decode, encode};
use crate::{Result, Store, StoreError};

impl Store {
    /// Gives it with its id.
    pub async fn add_post(&self, post: Post) -> Result<Post> {
        let query =
            sqlx::query_scalar("INSERT INTO posts (project, post) VALUES (?, ?) RETURNING id");
        let query = query.bind(post.project.to_string_lossy()).bind(encode(&post)?);
        Ok(Post { id: query.fetch_one(&self.pool).await?, ..post })
    }

    pub async fn post(&self, id: PostId) -> Result<Post> {
        let query = sqlx::query_as("SELECT id, post FROM posts WHERE id = ?").bind(id);
        post(query.fetch_optional(&self.pool).await?.ok_or(StoreError::NoPost(id))?)
    }

    /// The newest `most` of one channel or of all, the oldest first.
    pub async fn posts(
        &self,
        project: &Path,
        channel: Option<&str>,
        most: u32,
    ) -> Result<Vec<Post>> {
        let query = sqlx::query_as(
            "SELECT id, post FROM posts WHERE project = ?1 AND (?2 IS NULL OR post ->> '$.channel' = ?2)
             ORDER BY id DESC LIMIT ?3",
        );
        let query = query.bind(project.to_string_lossy()).bind(channel).bind(most);
        query.fetch_all(&self.pool).await?.into_iter().rev().map(post).collect()
    }

    /// The open posts of all projects.
    pub async fn open_posts(&self) -> Result<Vec<Post>> {
        let query =
            sqlx::query_as("SELECT id, post FROM posts WHERE post ->> '$.open' ORDER BY id");
        query.fetch_all(&self.pool).await?.into_iter().map(post).collect()
    }

    pub async fn close_post(&self, id: PostId) -> Result<()> {
        let sql = "UPDATE posts SET post = json_set(post, '$.open', json('false')) WHERE id = ?";
        sqlx::query(sql).bind(id).execute(&self.pool).await?;
        Ok(())
    }
}

fn post((id, json): (PostId, String)) -> Result<Post> {
    Ok(Post { id, ..decode(&json)? })
}
