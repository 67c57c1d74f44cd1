use porthole_decode::{Picture, fit_picture};
use porthole_protocol::{Tone, View};
use porthole_tool::{Output, Result, RunContext, ToolError};

pub async fn read(bytes: Vec<u8>, shown: &str, cx: &RunContext) -> Result<Output> {
    let fitting = cx.cancelled().run_until_cancelled(fit_picture(bytes));
    let fitted = fitting.await.ok_or(ToolError::Cancelled)?.map_err(|error| {
        ToolError::invalid(format!("{shown} cannot be read as an image: {error}"))
    })?;
    let Picture { bytes, media_type, size: (width, height), is_scaled } = fitted;
    let image = cx.ports().pictures.keep(bytes, &media_type).await?;
    let note = match cx.turn_context().vision {
        false => " This model cannot see images.",
        true if is_scaled => " It is shown scaled down.",
        true => "",
    };
    let text = format!("{shown} is an image of {width}×{height} pixels.{note}");
    let output = Output { images: vec![image.clone()], ..Output::text(text) };
    Ok(output.view(View::Image { image }).note(Tone::Plain, format!("{width}×{height}")))
}
