// The HTTP API, as its own OpenAPI document describes it.

import { credentials, get } from "../api.js";
import { empty, h, put } from "../dom.js";

const withCode = (text = "") => text.split("`").map((part, n) => (n % 2 ? h("code", part) : part));

export function referencePage() {
  const operations = h("div.stack");
  const base = new URL("api/", location.href);
  const token = credentials.token ? ` \\\n  -H "Authorization: Bearer $ALTEXT_TOKEN"` : "";

  get("openapi.json").then((spec) => {
    const resolve = (schema) => (schema.$ref ? spec.components.schemas[schema.$ref.split("/").pop()] : schema);

    function typeOf(schema) {
      const { anyOf, items, type, enum: choices } = resolve(schema);
      if (anyOf) return anyOf.map(typeOf).join(" or ");
      return choices ? choices.join(", ") : items ? `list of ${typeOf(items)}` : type;
    }

    const field = (name, schema, description, required) => h("li", h("code", name), " ",
      h("span.note", typeOf(schema), required && ", required"), description && h("p", withCode(description)), fields(schema));

    function fields(schema) {
      const { anyOf, items, properties, required = [] } = resolve(schema);
      if (anyOf || items) return fields(items ?? anyOf[0]);
      return properties && h("ul.fields", Object.entries(properties).map(([name, each]) =>
        field(name, each, each.description, required.includes(name))));
    }

    function body(title, part) {
      const listed = fields(part?.content?.["application/json"]?.schema ?? {});
      return listed && [h("h3", title), listed];
    }

    put(operations, Object.entries(spec.paths).map(([path, methods]) => Object.entries(methods).map(([method, each]) =>
      h("details.panel.operation",
        h("summary", h("span.method", method.toUpperCase()), h("code", path), h("span.note", each.summary)),
        h("p", withCode(each.description)),
        each.parameters && [h("h3", "Parameters"), h("ul.fields", each.parameters.map((one) =>
          field(one.name, one.schema, one.description, one.required)))],
        body("Request", each.requestBody), body("Response", each.responses[200])))));
  }, (error) => put(operations, empty("The description could not be loaded", h("p", error.message))));

  return h("div.narrow",
    h("h1", "HTTP API"),
    h("p.lead", "All that this page does, a script can do. The OpenAPI document is at ", h("code", `${base}openapi.json`), "."),
    h("pre.panel", `curl ${base}queries/claim${token} \\\n  --json '{"annotator": "my-script", "count": 5}'`),
    operations);
}
