//! Writes the schemas as Rust: a module per schema and block, and a static and a handle per attribute.

use toml::{Table, Value};

use crate::spec::{Api, Attribute, Block, Call, File, Kind, Method, Read, Type, Unset};

/// Everything is named through these, so that no attribute's name can shadow it.
const IMPORTS: &str = "#[allow(unused_imports)] use crate::model::{handle as h, schema as s};";

pub fn catalog(files: &[File]) -> String {
    let modules = |kind| files.iter().filter(|file| file.kind == kind).map(module).collect::<String>();
    let all = list(files.iter().filter(|file| file.kind != Kind::Shared), |file| format!("&{}::SCHEMA", home(file)));
    format!(
        "{}{}pub mod data {{ {} }}\npub mod ephemeral {{ {} }}\npub mod shared {{ {} }}\npub static ALL: &[&Schema] = {all};",
        modules(Kind::Provider),
        modules(Kind::Resource),
        modules(Kind::DataSource),
        modules(Kind::Ephemeral),
        modules(Kind::Shared),
    )
}

fn home(file: &File) -> String {
    let folder = match file.kind {
        Kind::Provider | Kind::Resource => "",
        Kind::DataSource => "data::",
        Kind::Ephemeral => "ephemeral::",
        Kind::Shared => "shared::",
    };
    format!("crate::model::catalog::{folder}{}", file.stem)
}

fn list<T>(items: impl IntoIterator<Item = T>, item: impl Fn(T) -> String) -> String {
    format!("&[{}]", items.into_iter().map(item).collect::<Vec<_>>().join(", "))
}

fn optional<T>(value: Option<T>, code: impl Fn(T) -> String) -> String {
    value.map_or("None".to_owned(), |value| format!("Some({})", code(value)))
}

fn literal(value: &Value) -> String {
    match value {
        Value::Boolean(flag) => format!("s::Literal::Bool({flag})"),
        Value::String(text) => format!("s::Literal::Text({text:?})"),
        number => format!("s::Literal::Number(\"{number}\")"),
    }
}

fn pairs(table: &Table) -> String {
    list(table, |(key, value)| format!("({key:?}, {})", literal(value)))
}

fn upper_snake(name: &str) -> String {
    name.chars()
        .flat_map(|c| c.is_ascii_uppercase().then_some('_').into_iter().chain([c.to_ascii_uppercase()]))
        .collect()
}

fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |camel, word| camel + &word[..1].to_uppercase() + &word[1..])
}

fn module(file: &File) -> String {
    let calls: String = file.calls.iter().map(|(name, spec)| call(name, spec)).collect();
    let inherited = Inherited { update: "replace", read: Read::Always };
    let schema = if file.kind == Kind::Shared { String::new() } else { schema(file) };
    let members = members(file, &file.block, inherited);
    format!("pub mod {} {{ {IMPORTS}\n{schema}\npub mod calls {{ {IMPORTS}\n{calls} }}\n{members} }}\n", file.stem)
}

fn schema(file: &File) -> String {
    let header = &file.header;
    let name = if file.kind == Kind::Provider { "google".to_owned() } else { format!("google_{}", file.stem) };
    let identity = optional(header.identity.as_ref(), |identity| {
        let (version, required, optional) = (identity.version, &identity.required, &identity.optional);
        format!("s::Identity {{ version: {version}, required: &{required:?}, optional: &{optional:?} }}")
    });
    let minutes = &header.timeout_minutes;
    let [create, update, delete] = [minutes.create, minutes.update, minutes.delete]
        .map(|minutes| format!("std::time::Duration::from_mins({})", minutes.unwrap_or(20)));
    let fields = [
        format!("name: {name:?}, kind: s::Kind::{:?}, description: {:?}", file.kind, header.description.trim()),
        format!("noun: {:?}, version: {}, block: {}", header.noun, header.version, block(&file.block, "")),
        format!("service: s::Service::{:?}, path: {:?}", header.service, header.path),
        format!(
            "id: {:?}, import: &{:?}, identity: {identity}",
            header.id.as_ref().unwrap_or(&header.path),
            header.import
        ),
        format!("timeouts: s::Timeouts {{ create: {create}, update: {update}, delete: {delete} }}"),
        format!("calls: {}", list(&file.calls, |(name, _)| format!("&calls::{}", upper_snake(name)))),
        format!("loses: {:?}, guards_location: {}", header.loses, header.guards_location),
        format!("incarnation: {:?}, list_after: {}", header.incarnation, header.list_after.unwrap_or(8)),
        format!("like: {}", optional(header.like.as_ref(), |like| format!("&crate::model::catalog::{like}::SCHEMA"))),
    ];
    format!("pub static SCHEMA: s::Schema = s::Schema {{ {} }};", fields.join(", "))
}

fn call(name: &str, call: &Call) -> String {
    let verb = call.verb.as_deref().unwrap_or(if call.method == Method::Post { name } else { "" });
    let fields = [
        format!("name: {name:?}, method: s::Method::{:?}, verb: {verb:?}, body: s::Body::{:?}", call.method, call.body),
        format!("root: {:?}, copy: &{:?}, query: {}, mask: {:?}", call.root, call.copy, pairs(&call.query), call.mask),
        format!(
            "request_id: {}, stops: {}, after_create: {}",
            call.request_id != Some(false),
            call.stops,
            call.after_create
        ),
    ];
    format!("pub static {}: s::Call = s::Call {{ {} }};\n", upper_snake(name), fields.join(", "))
}

fn block(block: &Block, module: &str) -> String {
    let groups = |groups: &[Vec<String>]| list(groups, |group| format!("&{group:?}"));
    format!(
        "s::Block {{ attributes: {}, not_empty: {}, at_least_one_of: {}, exactly_one_of: {} }}",
        list(&block.attributes, |attribute| format!("&{module}{}_ATTRIBUTE", attribute.name.to_uppercase())),
        block.not_empty,
        groups(&block.at_least_one_of),
        groups(&block.exactly_one_of),
    )
}

/// What an attribute takes from its block unless it says otherwise.
#[derive(Clone, Copy)]
struct Inherited<'a> {
    update: &'a str,
    read: Read,
}

fn members(file: &File, parent: &Block, from_parent: Inherited) -> String {
    let member = |spec: &Attribute| {
        let update = spec.update.as_deref().unwrap_or(if spec.output { "local" } else { from_parent.update });
        let own = Inherited { update, read: spec.read.unwrap_or(from_parent.read) };
        let (name, upper) = (&spec.name, spec.name.to_uppercase());
        let (shape, view) = shape(spec);
        let mut code = format!(
            "pub(crate) static {upper}_ATTRIBUTE: s::Attribute = s::Attribute {{ shape: {shape}, {} }};\n\
             pub const {upper}: h::Handle<h::{view}> = h::Handle::new(&{upper}_ATTRIBUTE);\n",
            attribute(file, spec, own)
        );
        if spec.is_nested() {
            // An allowance, since Google's own names repeat, as in `metadata.metadata`.
            code += &format!(
                "#[allow(clippy::module_inception)] pub mod {name} {{ {IMPORTS}\n{} }}\n",
                members(file, &spec.block, own)
            );
        }
        code
    };
    parent.attributes.iter().map(member).collect()
}

fn shape(spec: &Attribute) -> (String, &'static str) {
    let plain = |shape: &str, scalar: &str, view| (format!("s::Shape::{shape}(s::Scalar::{scalar})"), view);
    let nested = |nesting: &str, many: bool| {
        let fields = [
            format!("nesting: s::Nesting::{nesting}, block: {}", block(&spec.block, &format!("{}::", spec.name))),
            format!("is_attribute: {}, api_list: {}", spec.output, spec.api_list.unwrap_or(many)),
            format!("key: &{:?}, select: {}, constants: {}", spec.key, pairs(&spec.select), pairs(&spec.constants)),
        ];
        (format!("s::Shape::Nested(&s::Nested {{ {} }})", fields.join(", ")), if many { "Blocks" } else { "OneBlock" })
    };
    match spec.kind.unwrap_or(Type::String) {
        Type::String => plain("Scalar", "String", "Text"),
        Type::Bool => plain("Scalar", "Bool", "Flag"),
        Type::Int => plain("Scalar", "Int", "Whole"),
        Type::Int64 => plain("Scalar", "Int64", "Whole"),
        Type::Float => plain("Scalar", "Float", "Float"),
        Type::StringList => plain("List", "String", "Items"),
        Type::IntList => plain("List", "Int", "Items"),
        Type::StringSet => plain("Set", "String", "Items"),
        Type::StringMap => plain("Map", "String", "Entries"),
        Type::Block => nested("List", false),
        Type::Blocks => nested("List", true),
        Type::BlockSet => nested("Set", true),
        Type::SingleBlock => nested("Single", false),
    }
}

fn attribute(file: &File, spec: &Attribute, own: Inherited) -> String {
    let (unset, implies_computed) = match &spec.unset {
        None if spec.computed || spec.output => ("Keep".to_owned(), true),
        None | Some(Unset::Clear) => ("Clear".to_owned(), false),
        Some(Unset::Default(value)) => (format!("Default({})", literal(value)), false),
        Some(Unset::Keep) => ("Keep".to_owned(), true),
        Some(Unset::Replace) => ("Replace".to_owned(), true),
        Some(Unset::Empty) => ("Empty".to_owned(), true),
        Some(Unset::Provider) => ("Provider(None)".to_owned(), true),
        Some(Unset::ProviderOr(value)) => (format!("Provider(Some({}))", literal(value)), true),
    };
    let presence = match () {
        () if spec.output => "Output",
        () if spec.required => "Required",
        () if spec.computed || implies_computed => "Computed",
        () => "Optional",
    };
    let update = match own.update {
        "local" => "Local".to_owned(),
        name if file.calls.iter().any(|(call, _)| call == name) => {
            format!("Call(&{}::calls::{})", home(file), upper_snake(name))
        }
        _ => "Replace".to_owned(),
    };
    let api = match &spec.api {
        Some(Api::Has(false)) => Vec::new(),
        Some(Api::Field(field)) => field.split('.').map(str::to_owned).collect(),
        _ => vec![camel_case(&spec.name)],
    };
    let min_items = spec.min_items.max(usize::from(spec.required && spec.is_nested()));
    let max_items = if spec.kind == Some(Type::Block) { Some(1) } else { spec.max_items };
    let named = |name: &Option<String>, module: &str| optional(name.as_ref(), |name| format!("{module}::{name}"));
    let limits = [
        format!("min_items: {min_items}"),
        format!("max_items: {max_items:?}"),
        format!("one_of: &{:?}", spec.one_of),
        format!("at_least: {:?}", spec.at_least),
        format!("at_most: {:?}", spec.at_most),
        format!("check: {}", named(&spec.check, "crate::model::checks")),
        format!("conflicts: &{:?}", spec.conflicts),
        format!("requires: &{:?}", spec.requires),
    ];
    let fields = [
        format!("name: {:?}", spec.name),
        format!("description: {:?}", spec.doc.trim()),
        format!("presence: s::Presence::{presence}"),
        format!("unset: s::Unset::{unset}"),
        format!("update: s::Update::{update}"),
        format!("api: &{api:?}"),
        format!("read: s::Read::{:?}", own.read),
        format!("send_zero: {}", spec.send_zero),
        format!("api_number: {}", spec.api_number),
        format!("wrap: {:?}", spec.wrap),
        format!("link: {:?}", spec.link),
        format!("store: s::Store::{:?}", spec.store),
        format!("format: {}", named(&spec.format.as_deref().map(str::to_uppercase), "&crate::model::formats")),
        format!("unordered: {}", spec.unordered),
        format!("rule: {}", named(&spec.rule, "crate::model::rules")),
        format!("changes_with: &{:?}", spec.changes_with),
        format!("inherited_with: &{:?}", spec.inherited_with),
        format!("protects: {}", spec.protects),
        format!("incarnation: {}", spec.incarnation),
        format!("sensitive: {}", spec.sensitive),
        format!("write_only: {}", spec.write_only),
        format!("extension: {}", spec.extension),
        format!("inert: {}", spec.inert),
        format!("deprecated: {:?}", spec.deprecated),
        format!("unsupported: {:?}", spec.unsupported),
    ];
    let limits = match stated(&limits) {
        none if none.is_empty() => none,
        some => format!("limits: s::Limits {{ {some} ..s::Limits::NONE }},"),
    };
    format!("{} {limits} ..s::Attribute::PLAIN", stated(&fields))
}

/// Leaves out the fields that say nothing, which are most of them and would slow every build.
fn stated(fields: &[String]) -> String {
    let says_nothing = |field: &&String| {
        matches!(
            field.split_once(": "),
            Some((_, "false" | "None" | "0" | "&[]" | "s::Store::Link" | "s::Read::Always"))
        )
    };
    fields.iter().filter(|field| !says_nothing(field)).flat_map(|field| [field, ", "]).collect()
}
