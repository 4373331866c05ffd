package pulls

import "strings"

const (
	usesFile, usesJSON, usesOverride = "uses.tf", "uses.tf.json", "uses_override.tf"
	// uncheckedFile has a use that validate may overlook, although the output is gone.
	uncheckedFile = "uses-unchecked.tf"

	alone, counted, keyed = "", "  count = 1\n", "  for_each = toset([\"a\"])\n"
)

// instances has the way to name one instance of the call, by its meta-argument.
var instances = map[string]string{alone: "module.net", counted: "module.net[0]", keyed: `module.net["a"]`}

// use is a way to mention the output id. In its files, @ stands for an instance of the call.
type use struct {
	files tree
	// unfit are the meta-arguments with which it makes no sense.
	unfit []string
}

func localOf(value string) string { return "locals {\n  it = " + value + "\n}\n" }

func useOf(value string, unfit ...string) use { return use{tree{usesFile: localOf(value)}, unfit} }

func useInResource(body string) string {
	return "resource \"terraform_data\" \"user\" {\n" + body + "}\n"
}

var uses = []use{
	useOf("@.id"),
	useOf(`"net-${@.id}"`),
	useOf("<<-EOT\n    %{ if @.id != \"\" }set%{ endif }\n  EOT"),
	useOf("@.id[0]"),
	useOf("@.id[*].name"),
	useOf("var.table[@.id]\n}\nvariable \"table\" {\n  type = map(string)"),
	useOf("{ (@.id) = upper(@.ids) }"),
	useOf("module.net[*].id", keyed),
	useOf("module.net.*.id", keyed),
	useOf("values(module.net)[*].id", alone, counted),
	useOf("[try(@.ids, null), @.id]"),
	{files: tree{usesFile: outputOf("it", "@.id")}},
	{files: tree{usesFile: useInResource("  input = @.id\n")}},
	{files: tree{usesFile: useInResource("  lifecycle {\n    precondition {\n      condition     = @.id != \"\"\n      error_message = \"No id.\"\n    }\n  }\n")}},
	{files: tree{usesJSON: `{"locals": {"it": "${@.id}"}}`}},
	{files: tree{usesJSON: `{"resource": {"terraform_data": {"user": {"input": ["net-${@.id}"]}}}}`}},
	{files: tree{usesFile: localOf("1"), usesOverride: localOf("@.id")}},

	// These need no output id.
	useOf("@.ids"),
	useOf("@.ids.id"),
	useOf("module.net"),
	useOf("try(@.id, null)"),
	useOf(`try("net-${upper(@.id)}", null)`),
	useOf("can(@.id)"),
	useOf(`lookup(@, "id", null)`),
	useOf("1 # @.id\n  /* @.id */"),
	useOf(`"module.net.id, $${module.net.id}"`),
	{files: tree{usesJSON: `{"locals": {"//": "${@.id}", "it": "${try(@.id, null)}"}}`}},
	{files: tree{usesFile: localOf("@.id"), usesOverride: localOf("1")}},

	{files: tree{uncheckedFile: localOf(`@["id"]`)}},
	{files: tree{uncheckedFile: localOf(`true ? "" : @.id`)}},
	{files: tree{uncheckedFile: localOf("[for one in module.net : one.id]")}, unfit: []string{alone}},
	{files: tree{uncheckedFile: useInResource("  depends_on = [@.id]\n")}},
}

func (u use) with(metaArgument string) tree {
	files := tree{}
	for name, text := range u.files {
		instance := instances[metaArgument]
		if name == usesJSON {
			instance = strings.ReplaceAll(instance, `"`, `\"`)
		}
		files[name] = strings.ReplaceAll(text, "@", instance)
	}
	return files
}
