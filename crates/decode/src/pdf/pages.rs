//! Runs in the decoder: takes the text from one page at a time.

use std::panic::{AssertUnwindSafe, catch_unwind};

use pdf_extract::{
    Document, Object, ObjectId, OutputError, PlainTextOutput, Stream, dictionary, output_doc_page,
};

use super::drawing::without_drawing;

pub(crate) struct Pages {
    document: Document,
    ids: Vec<ObjectId>,
    /// The library walks the whole page tree to find a page, so it gets a tree of one.
    tree_of_one: ObjectId,
}

impl Pages {
    pub fn open(file: Vec<u8>) -> Result<Self, OutputError> {
        let mut document = Document::load_mem(&file)?;
        if document.is_encrypted() {
            // Many files are locked only against changes, and open with the empty password.
            document.decrypt("")?;
        }
        let ids = document.page_iter().collect();
        let tree_of_one = document.new_object_id();
        document.catalog_mut()?.set("Pages", tree_of_one);
        let streams = document.objects.values_mut().filter_map(|it| it.as_stream_mut().ok());
        for stream in streams {
            match stream.dict.get(b"Subtype").and_then(Object::as_name) {
                // The library would parse its pixels as operators.
                Ok(b"Image") => stream.set_plain_content(Vec::new()),
                Ok(b"Form") => strip_drawing(stream),
                _ => {}
            }
        }
        Ok(Self { document, ids, tree_of_one })
    }

    pub fn count(&self) -> usize {
        self.ids.len()
    }

    /// None for a damaged page, on many of which the library panics.
    pub fn text(&mut self, index: usize) -> Option<String> {
        catch_unwind(AssertUnwindSafe(|| self.extract(self.ids[index]).ok())).ok().flatten()
    }

    fn extract(&mut self, page: ObjectId) -> Result<String, OutputError> {
        let document = &mut self.document;
        let content = without_drawing(&document.get_page_content(page)?);
        let content = document.add_object(Stream::new(dictionary! {}, content));
        document.get_dictionary_mut(page)?.set("Contents", content);
        let tree = dictionary! { "Type" => "Pages", "Kids" => vec![Object::from(page)] };
        document.set_object(self.tree_of_one, tree);

        let mut text = String::new();
        let extracted = output_doc_page(document, &mut PlainTextOutput::new(&mut text), 1);
        document.objects.remove(&content);
        extracted.map(|()| text)
    }
}

fn strip_drawing(form: &mut Stream) {
    if let Ok(content) = form.get_plain_content() {
        form.set_plain_content(without_drawing(&content));
    }
}
