//! Calls a synced tool's API from here, with the user's own key.

use porthole_protocol::{Label, View};
use porthole_tool::{Output, Plan, PrepareContext, Result, RunContext, Spec, Tool, ToolError};
use reqwest::{Method, RequestBuilder};
use serde_json::{Map, Value, json};
use serde_json_path::JsonPath;
use url::Url;

use super::Function;
use crate::error::WebError;
use crate::http::request_service;

pub struct FunctionTool {
    name: String,
    function: Function,
}

pub struct ApiRequest {
    method: Method,
    url: Url,
    body: Option<Value>,
    key: Option<String>,
}

impl FunctionTool {
    pub fn new(function: Function) -> Self {
        Self { name: format!("tf_{}", function.name), function }
    }

    fn api_request(
        &self,
        mut arguments: Map<String, Value>,
    ) -> std::result::Result<ApiRequest, WebError> {
        let Function { name, kind, url, method, authorisation, is_proxied, .. } = &self.function;
        let variable = self.function.key_variable();
        let key = std::env::var(&variable).ok().map(|key| key.trim().to_owned());
        let key = key.filter(|key| !key.is_empty());
        let lacks_key = key.is_none() && !matches!(authorisation.as_str(), "" | "none");
        let method = match method.as_str() {
            _ if kind == "mcp_server" => return Err(WebError::IsMcpServer(name.clone())),
            _ if kind != "api_function" || url.is_empty() || lacks_key && *is_proxied => None,
            _ if lacks_key => return Err(WebError::NoToolKey(variable)),
            _ if !self.function.graphql.is_empty() => Some(Method::POST),
            "" | "GET" => Some(Method::GET),
            "POST" | "PUT" | "PATCH" | "DELETE" => method.parse().ok(),
            _ => None,
        };
        let method = method.ok_or_else(|| WebError::Proxied(name.clone()))?;
        let in_path = self.path_arguments(&arguments);
        arguments.extend(self.function.static_arguments.clone());
        let mut url = Url::parse(url).map_err(|_| WebError::BadUrl(url.clone()))?;
        fill_path(&mut url, &mut arguments);
        for value in in_path.iter().filter_map(|name| arguments.shift_remove(name)) {
            push_segment(&mut url, &value);
        }
        if !self.function.graphql.is_empty() {
            return Ok(ApiRequest { method, url, body: Some(self.graphql_body(arguments)), key });
        }
        if method != Method::GET && method != Method::DELETE {
            return Ok(ApiRequest { method, url, body: Some(arguments.into()), key });
        }
        for (name, value) in &arguments {
            url.query_pairs_mut().append_pair(name, &text_of(value));
        }
        Ok(ApiRequest { method, url, body: None, key })
    }

    /// The arguments that follow the URL's path, in the schema's order. A URL with placeholders
    /// says itself where they go.
    fn path_arguments(&self, arguments: &Map<String, Value>) -> Vec<String> {
        let Function { arguments_in_path, url, parameters, .. } = &self.function;
        if !arguments_in_path || url.contains('{') {
            return Vec::new();
        }
        let declared = parameters.get("properties").and_then(Value::as_object);
        declared.unwrap_or(arguments).keys().cloned().collect()
    }

    fn graphql_body(&self, variables: Map<String, Value>) -> Value {
        let Function { graphql, operation_name, .. } = &self.function;
        let mut body = json!({ "query": graphql, "variables": variables });
        if !operation_name.is_empty() {
            body["operationName"] = operation_name.as_str().into();
        }
        body
    }

    fn authorize(&self, mut request: RequestBuilder, api_request: &ApiRequest) -> RequestBuilder {
        for (name, value) in &self.function.headers {
            request = request.header(name, text_of(value));
        }
        if let Some(body) = &api_request.body {
            request = request.json(body);
        }
        match (self.function.authorisation.as_str(), &api_request.key) {
            (_, None) => request,
            ("apikey", Some(key)) => request.header("x-api-key", key),
            ("basic" | "username_and_password", Some(key)) => {
                let (user, password) = key.split_once(':').unwrap_or((key, ""));
                request.basic_auth(user, Some(password))
            }
            (_, Some(key)) => request.bearer_auth(key),
        }
    }
}

impl Tool for FunctionTool {
    type Args = Map<String, Value>;
    type Prepared = ApiRequest;

    /// The synced function supplies the name and the description.
    const SPEC: Spec<'static> = Spec::new("", "").key("tf_tooling");

    fn spec(&self) -> Spec<'_> {
        let description = &self.function.description;
        Spec { name: &self.name, description, ..Self::SPEC }
    }

    fn parameters(&self) -> Value {
        let Function { parameters, static_arguments, .. } = &self.function;
        let Some(properties) = parameters.get("properties").filter(|it| it.is_object()) else {
            return json!({ "type": "object" });
        };
        let required = parameters.get("required").and_then(Value::as_array).into_iter().flatten();
        let required = required
            .filter_map(Value::as_str)
            .filter(|name| properties.get(name).is_some() && !static_arguments.contains_key(*name));
        json!({ "type": "object", "properties": properties, "required": Vec::from_iter(required) })
    }

    async fn prepare(&self, arguments: Self::Args, _: &PrepareContext) -> Result<Plan<ApiRequest>> {
        let preview =
            View::Code { language: "json".into(), code: format!("{:#}", json!(arguments)) };
        let api_request = self.api_request(arguments)?;
        let name = &self.function.name;
        let subject = format!("{name} at {}", api_request.url.host_str().unwrap_or_default());
        let access = Self::SPEC.access(name);
        Ok(Plan::new(api_request, Label::new("Calling", "Called", subject))
            .needs(access)
            .preview(preview))
    }

    async fn run(&self, api_request: ApiRequest, cx: &RunContext) -> Result<Output> {
        let shape = |client: reqwest::Client, url| {
            self.authorize(client.request(api_request.method.clone(), url), &api_request)
        };
        let asking = cx.cancelled().run_until_cancelled(request_service(&api_request.url, shape));
        let text = asking.await.ok_or(ToolError::Cancelled)??.text;
        let text = extract(&self.function.extractor, &text).unwrap_or(text);
        // An API may quote the request that it got.
        Ok(Output::text(
            api_request.key.iter().fold(text, |text, key| text.replace(key, "[hidden]")),
        ))
    }
}

/// A segment such as `{id}` takes that argument, which can never become more than one segment.
fn fill_path(url: &mut Url, arguments: &mut Map<String, Value>) {
    let template = url.clone();
    url.set_path("");
    for segment in template.path_segments().into_iter().flatten() {
        let name = segment.strip_prefix("%7B").and_then(|rest| rest.strip_suffix("%7D"));
        match name.and_then(|name| arguments.shift_remove(name)) {
            Some(value) => push_segment(url, &value),
            None => url.set_path(&format!("{}/{segment}", url.path().trim_end_matches('/'))),
        }
    }
}

fn push_segment(url: &mut Url, value: &Value) {
    if let Ok(mut segments) = url.path_segments_mut() {
        segments.pop_if_empty().push(&text_of(value));
    }
}

/// What the JSONPath finds. Where that is nothing, as in an error, the whole answer says more.
fn extract(path: &str, answer: &str) -> Option<String> {
    let path = match path {
        "" => return None,
        path if path.starts_with('$') => JsonPath::parse(path),
        path => JsonPath::parse(&format!("$.{path}")),
    };
    let (path, answer) = (path.ok()?, serde_json::from_str::<Value>(answer).ok()?);
    match path.query(&answer).all().as_slice() {
        [] | [Value::Null] => None,
        [only] => Some(text_of(only)),
        several => Some(json!(several).to_string()),
    }
}

fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tool(mut item: Value) -> FunctionTool {
        item["name"] = "Stock".into();
        item["url"] = "https://shop.example/api".into();
        item["parameters"] =
            json!({ "properties": { "shop": {}, "tea": {} }, "required": ["shop", "tea"] });
        FunctionTool::new(Function::read(&item).unwrap())
    }

    fn request(item: Value) -> ApiRequest {
        let arguments = Map::from_iter([("tea".into(), "a/b".into()), ("shop".into(), 7.into())]);
        tool(item).api_request(arguments).unwrap()
    }

    #[test]
    fn arguments_become_path_segments_or_graphql_variables() {
        let in_path = request(json!({ "paramsAsPath": true, "staticArgs": { "v": 2 } }));
        assert_eq!(in_path.url.as_str(), "https://shop.example/api/7/a%2Fb?v=2");

        let mutation = request(json!({
            "requestType": "graphql_mutation",
            "graphqlMutation": "mutation Buy { buy }",
            "graphqlOperationName": "Buy",
        }));
        let variables = json!({ "tea": "a/b", "shop": 7 });
        let body = json!({ "query": "mutation Buy { buy }", "variables": variables, "operationName": "Buy" });
        assert_eq!((mutation.method, mutation.body), (Method::POST, Some(body)));
    }

    #[test]
    fn an_argument_is_required_unless_the_tool_supplies_it() {
        let schema = tool(json!({ "staticArgs": { "shop": 7 } })).parameters();
        assert_eq!(schema["required"], json!(["tea"]));
    }

    #[test]
    fn an_extractor_narrows_an_answer_but_hides_no_error() {
        let answer = r#"{"data": [{"name": "Sencha"}, {"name": "Assam"}]}"#;
        for (path, expected) in [
            ("$.data[*].name", Some(r#"["Sencha","Assam"]"#)),
            ("data[0].name", Some("Sencha")),
            ("$.absent", None),
            ("$[", None),
        ] {
            assert_eq!(extract(path, answer).as_deref(), expected, "{path}");
        }
    }
}
