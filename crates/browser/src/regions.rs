//! Where two pictures of a page differ, and which line wrote what is there.

use std::collections::BTreeMap;
use std::sync::Arc;

use image::RgbImage;
use porthole_protocol::{ChangedRegion, PageRect};
use porthole_tool::ProjectFiles;
use porthole_workspace::Workspace;

use crate::BrowserContext;

/// Changes in neighbouring cells of this size are one region, as the letters of a word are.
const CELL: u32 = 16;
/// JPEG compression alone changes a colour channel by less than this.
const NOISE: u8 = 24;
const MAX_REGIONS: usize = 12;
/// The width of a few letters that stayed the same. Further apart, equal names mean items of one
/// list.
const MAX_GAP: f64 = 48.0;

impl BrowserContext {
    /// The tab in front must still show `after`.
    pub(crate) async fn changed_regions(
        &self,
        before: Vec<u8>,
        after: Vec<u8>,
        project: &Arc<dyn Workspace>,
    ) -> Vec<ChangedRegion> {
        let comparing = tokio::task::spawn_blocking(move || {
            let [before, after] = [before, after].map(|jpeg| image::load_from_memory(&jpeg).ok());
            Some(differences(&before?.into_rgb8(), &after?.into_rgb8()))
        });
        let (Ok(Some(areas)), Ok(page)) = (comparing.await, self.active_page()) else {
            return Vec::new();
        };
        let project = ProjectFiles::new(Arc::clone(project));
        joined(self.browser.picker.regions(page.frame_tree(), areas, &project).await)
    }
}

/// Gives one outline to a text whose middle did not change.
fn joined(mut parts: Vec<ChangedRegion>) -> Vec<ChangedRegion> {
    parts.sort_by(|one, other| one.bounds.x.total_cmp(&other.bounds.x));
    let mut regions: Vec<ChangedRegion> = Vec::new();
    for part in parts {
        match regions.iter_mut().find(|region| is_continued_by(region, &part)) {
            Some(region) => region.bounds = covering(region.bounds, part.bounds),
            None => regions.push(part),
        }
    }
    regions.sort_by(|one, other| one.bounds.y.total_cmp(&other.bounds.y));
    regions
}

fn is_continued_by(region: &ChangedRegion, next: &ChangedRegion) -> bool {
    let (left, right) = (region.bounds, next.bounds);
    let is_same_element = region.element == next.element && region.source == next.source;
    let is_same_line = left.y < right.y + right.height && right.y < left.y + left.height;
    is_same_element && is_same_line && right.x - (left.x + left.width) <= MAX_GAP
}

fn covering(one: PageRect, other: PageRect) -> PageRect {
    let (x, y) = (one.x.min(other.x), one.y.min(other.y));
    let right = (one.x + one.width).max(other.x + other.width);
    let bottom = (one.y + one.height).max(other.y + other.height);
    PageRect { x, y, width: right - x, height: bottom - y }
}

/// The largest areas in which two pictures differ.
fn differences(before: &RgbImage, after: &RgbImage) -> Vec<PageRect> {
    if before.dimensions() != after.dimensions() {
        return Vec::new();
    }
    let mut cells = changed_cells(before, after);
    let mut regions = Vec::new();
    while let Some((start, mut region)) = cells.pop_first() {
        let mut frontier = vec![start];
        while let Some((row, column)) = frontier.pop() {
            for neighbour in neighbours(row, column) {
                if let Some(more) = cells.remove(&neighbour) {
                    region = covering(region, more);
                    frontier.push(neighbour);
                }
            }
        }
        regions.push(region);
    }
    let spread = |region: &PageRect| (region.width - 1.0) * (region.height - 1.0);
    regions.sort_by(|one, other| spread(other).total_cmp(&spread(one)));
    regions.truncate(MAX_REGIONS);
    regions
}

fn changed_cells(before: &RgbImage, after: &RgbImage) -> BTreeMap<(u32, u32), PageRect> {
    let mut cells = BTreeMap::new();
    let row_bytes = before.width() as usize * 3;
    let rows = before.chunks(row_bytes).zip(after.chunks(row_bytes)).zip(0..);
    for ((old_row, new_row), y) in rows.filter(|((old, new), _)| old != new) {
        for ((old, new), x) in old_row.chunks(3).zip(new_row.chunks(3)).zip(0..) {
            if old.iter().zip(new).any(|(old, new)| old.abs_diff(*new) > NOISE) {
                let pixel = PageRect { x: f64::from(x), y: f64::from(y), width: 1.0, height: 1.0 };
                let changed = cells.entry((y / CELL, x / CELL)).or_insert(pixel);
                *changed = covering(*changed, pixel);
            }
        }
    }
    cells
}

fn neighbours(row: u32, column: u32) -> impl Iterator<Item = (u32, u32)> {
    let near = |middle: u32| middle.saturating_sub(1)..=middle + 1;
    near(row).flat_map(move |row| near(column).map(move |column| (row, column)))
}

#[cfg(test)]
mod tests {
    use image::Rgb;

    use super::*;

    /// From the left, top, right and bottom pixel.
    fn as_rect(edges: [u32; 4]) -> PageRect {
        let [x, y, right, bottom] = edges.map(f64::from);
        PageRect { x, y, width: right - x + 1.0, height: bottom - y + 1.0 }
    }

    #[test]
    fn near_changes_are_one_region_and_faint_ones_are_none() {
        let before = RgbImage::new(200, 100);
        let mut after = before.clone();
        for (x, y, level) in [(10, 10, 255), (30, 12, 255), (150, 80, 255), (90, 50, NOISE)] {
            after.put_pixel(x, y, Rgb([0, level, 0]));
        }
        let expected = [[10, 10, 30, 12], [150, 80, 150, 80]].map(as_rect);
        assert_eq!(differences(&before, &after), expected);
    }

    #[test]
    fn parts_of_one_text_are_joined_and_items_of_a_list_are_not() {
        let region = |element: &str, edges| ChangedRegion {
            bounds: as_rect(edges),
            element: element.to_owned(),
            source: None,
        };
        let others = [
            region("span", [100, 12, 110, 30]),
            region("output", [300, 12, 340, 30]),
            region("output", [10, 60, 40, 80]),
        ];
        let parts = [region("output", [70, 10, 90, 28]), region("output", [10, 12, 40, 30])];
        let whole = [region("output", [10, 10, 90, 30])];
        assert_eq!(joined([&parts[..], &others].concat()), [&whole[..], &others].concat());
    }
}
