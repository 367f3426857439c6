// The API's documentation, drawn from its OpenAPI description, with a form to try each route.

import { query } from "./address.js";
import { get, request } from "./api.js";
import { fill, h, load, prose } from "./dom.js";

const SHOWN = 20000; // characters of an answer

const typeOf = (schema) => schema.enum?.join(" | ") ?? (schema.anyOf?.[0] ?? schema).type;

function fieldRow(name, schema, required, description, control) {
  return h("tr", h("th", h("code", name), required && h("small", "required")), h("td", h("small", typeOf(schema)), " ", prose(description ?? "")), control && h("td", control));
}

const parameterRow = ({ name, required, description, schema = { type: "string" } }) =>
  fieldRow(name, schema, required, description, h("input", { name, required, "aria-label": name, placeholder: schema.default?.toString() }));

/** A choice among the named queries, and the fields of the chosen one. */
function queryRows(queries) {
  const fields = h("tbody");
  const onchange = () => {
    const { question, parameters } = queries[choice.value];
    fill(fields, h("tr", h("td", { colspan: 3 }, prose(question))), parameters.map(parameterRow));
  };
  const choice = h("select", { name: "name", "aria-label": "name", onchange }, Object.keys(queries).map((name) => h("option", name)));
  onchange();
  return [h("tbody", fieldRow("name", { type: "string" }, true, "", choice)), fields];
}

function parsed(text) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw Object.assign(new Error(`The body is not JSON. ${error.message}`), { status: 400 });
  }
}

function operation(path, method, { description, parameters = [], requestBody, "x-queries": queries }, schemas) {
  const model = requestBody && schemas[requestBody.content["application/json"].schema.$ref.split("/").at(-1)];
  const body = model && h("textarea", { rows: 8, "aria-label": "Body" }, JSON.stringify(model.examples[0], null, 2));
  const answer = h("div");
  const onsubmit = (event) => {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(event.target));
    const filled = path.replace(/{(\w+)}/, (_, name) => [encodeURIComponent(values[name]), delete values[name]][0]);
    const target = filled.replace("/api/", "") + query(values);
    load(answer, async () => {
      const response = await request(target, { body: body && parsed(body.value) });
      const text = response.headers.get("content-type").includes("json") ? JSON.stringify(await response.json(), null, 2) : await response.text();
      return h("pre", `${method.toUpperCase()} /api/${target}\n\n${text.slice(0, SHOWN)}`, text.length > SHOWN && "\n…");
    });
  };
  const rows = [
    queries ? queryRows(queries) : parameters.map(parameterRow),
    Object.entries(model?.properties ?? {}).map(([name, schema]) => fieldRow(name, schema, model.required.includes(name), schema.description)),
  ];
  return h(
    "details.operation",
    h("summary", h(`span.pill.${method}`, method.toUpperCase()), h("b", path), h("span", prose(description))),
    h("form", { onsubmit }, h("table", rows), body, h("button", "Send"), answer),
  );
}

export function referencePage() {
  const element = load(h("article.scroll.narrow"), async () => {
    const { info, paths, components } = await get("openapi.json");
    const operations = Object.entries(paths).flatMap(([path, methods]) => Object.entries(methods).map((pair) => [path, ...pair]));
    const groups = Map.groupBy(operations, ([, , { tags }]) => tags[0]);
    return [
      h("h1", "HTTP API"),
      h("p.lead", prose(info.description), " ", h("a", { href: "/api/openapi.json" }, "OpenAPI description")),
      h("pre", `curl -H "Authorization: Bearer $KG_SERVE_PASSWORD" "${location.origin}/api/triples?status=valid&limit=5"`),
      [...groups].map(([tag, members]) => [h("h2", tag), members.map((member) => operation(...member, components.schemas))]),
    ];
  });
  return { element };
}
