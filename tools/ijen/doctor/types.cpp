#include "ijen/doctor/types.h"

#include <fmt/core.h>

#include "classfile/descriptor.h"
#include "explain/spelling.h"
#include "library/packages.h"
#include "library/table.h"
#include "loading/build.h"
#include "loading/loader.h"
#include "loading/rules.h"

namespace ijen::doctor {
namespace {

const char* error_for(ParseError::Kind kind) {
  switch (kind) {
    case ParseError::Kind::ClassFormat: return "ClassFormatError";
    case ParseError::Kind::UnsupportedClassVersion: return "UnsupportedClassVersionError";
    default: return "NoClassDefFoundError";
  }
}

// Only a handler for some LinkageError shows intent. One for Throwable may be a try-with-resources.
bool is_caught(const Site& site, std::string_view error) {
  if (site.method == nullptr) return false;
  const ClassFile& file = *site.type->file;
  for (int i = 0; i < file.handler_count(*site.method); ++i) {
    const ExceptionHandler handler = file.handler(*site.method, i);
    if (site.bci < handler.start || site.bci >= handler.end || handler.catch_type == PoolIndex::None) continue;
    const Name caught = file.class_name(handler.catch_type);
    if (caught == known::name_of(KnownClass::LinkageError) ||
        caught == fmt::format("{}/{}", packages::kJavaLang, error))
      return true;
    // Of the errors that an instruction can meet, all others are kinds of this one.
    if (caught == known::name_of(KnownClass::IncompatibleClassChangeError) && error != "NoClassDefFoundError")
      return true;
  }
  return false;
}

}  // namespace

std::string Site::text() const {
  const std::string name = with_dots(type->name.text());
  return method != nullptr ? fmt::format("{}.{}", name, type->file->utf8(method->name).text()) : name;
}

Types::Types(const Jdk& jdk, const ClassPath& path, Report& report) : jdk_(jdk), path_(path), report_(report) {
  for (const std::string_view name : path.class_names()) {
    libraries_.try_emplace(package_of(name), path.places_with(Name(name))[0]);
  }
}

Type& Types::find(Name name) {
  const auto [position, is_new] = types_.try_emplace(name);
  Type& type = position->second;
  if (!is_new) return type;
  type.name = name;
  parse(type);
  return type;
}

bool Types::is_left_over(Name name) {
  const size_t dollar = name.text().rfind('$');
  const ClassFile* file = find(name).file.get();
  if (dollar == std::string_view::npos || file == nullptr || (file->flags() & acc::kPublic) != 0) return false;
  const ClassFile* outer = find(Name(name.text().substr(0, dollar))).file.get();
  if (outer == nullptr) return false;
  for (int i = 0; i < outer->inner_class_count(); ++i) {
    if (outer->class_name(outer->inner_class(i).inner) == name) return false;
  }
  return true;
}

const Type& Types::load(Name name) {
  Type& type = find(name);
  if (std::exchange(type.is_asked_for, true) || type.file == nullptr) return type;
  type.is_loading = true;
  ++depth_;
  define(type);
  --depth_;
  type.is_loading = false;
  if (type.klass != nullptr && type.place != nullptr) loaded_.push_back(&type);
  return type;
}

void Types::parse(Type& type) {
  const std::string_view name = type.name.text();
  std::vector<uint8_t> bytes;
  type.jdk_package = jdk_.package_for(name);
  if (type.jdk_package != nullptr) {
    if (!jdk_.read_class(*type.jdk_package, name, bytes)) return;
  } else {
    const std::span<const Place* const> places = path_.places_with(type.name);
    if (places.empty()) return;
    type.place = places[0];
    bytes = type.place->read_class(name);
  }
  auto parsed = parse_class_file(bytes, {.expected_name = name, .trusted = type.place == nullptr});
  if (const auto* error = std::get_if<ParseError>(&parsed)) {
    type.is_found = true;
    const std::string problem = fmt::format("in {}: {}", type.origin(), error->message);
    Finding& finding =
        report_.add(Section::WillNotLink, {error_for(error->kind), with_dots(name), problem, type.origin()});
    hint_at_copies(type, nullptr, finding.hints);
    return;
  }
  // A file that holds another class, as those under WEB-INF do, is no fault until someone asks for it.
  auto& file = std::get<OwnedClassFile>(parsed);
  type.is_found = file->name() == type.name;
  if (type.is_found) type.file = std::move(file);
}

void Types::define(Type& type) {
  const ClassFile& file = *type.file;
  if (depth_ > kMaxSuperclasses) {
    fail({&type}, "LinkageError", with_dots(type.name.text()), "its supertypes are nested too deeply", type);
    return;
  }
  Class draft{};
  draft.file = &file;
  draft.name = type.name;
  draft.flags = file.flags();
  draft.loader = &Loader::boot();
  draft.arena = &arena_;

  bool is_complete = true;
  auto load_supertype = [&](PoolIndex index, bool is_superclass) {
    const Type& supertype = load(file.class_name(index));
    if (type.place != nullptr ? !check_supertype(type, draft, supertype, is_superclass) : supertype.klass == nullptr) {
      is_complete = false;
    }
    return supertype.klass;
  };
  if (file.super_class() != PoolIndex::None) draft.super = load_supertype(file.super_class(), true);
  if (!file.interfaces().empty()) draft.interface_list = arena_.make_array<Meta<Class>>(file.interfaces().size());
  for (const PoolIndex index : file.interfaces()) {
    draft.interface_list.get()[draft.interface_count++] = load_supertype(index, false);
  }
  if (is_complete) type.klass = &build_class(draft);
}

bool Types::check_supertype(const Type& type, const Class& draft, const Type& supertype, bool is_superclass) {
  const Site site{&type};
  auto refuse = [&](const char* error, std::string_view problem) {
    fail(site, error, with_dots(supertype.name.text()), fmt::format("in {} it {}", supertype.origin(), problem),
         supertype);
    return false;
  };
  constexpr const char* kChanged = "IncompatibleClassChangeError";
  if (!supertype.is_found) report_missing(site, supertype);
  if (supertype.is_loading) return refuse("ClassCircularityError", "is among its own supertypes");
  if (supertype.klass == nullptr) return false;
  const Class& klass = *supertype.klass;
  if (klass.is_interface() == is_superclass) {
    return refuse(kChanged, is_superclass ? "is an interface, but is used as a superclass"
                                          : "is a class, but is used as a superinterface");
  }
  if (klass.is(acc::kFinal)) return refuse(kChanged, "is final, but is extended");
  if (!is_permitted(draft, klass)) return refuse(kChanged, "is sealed, and does not permit this subtype");
  if (!klass.is(acc::kPublic) && !draft.in_same_package_as(klass)) {
    return refuse("IllegalAccessError", "is not public, but is a supertype in another package");
  }
  report_internal(site, supertype);
  for (const Class* ancestor = &klass; is_superclass && ancestor != nullptr; ancestor = ancestor->super) {
    const MethodInfo* method = find_overridden_final(draft, *ancestor);
    if (method == nullptr) continue;
    const Type& holder = load(ancestor->name);
    fail(site, kChanged, ancestor->methods()[method - ancestor->file->methods().data()].source_name(),
         fmt::format("in {} it is final, but is overridden", holder.origin()), holder);
    return false;
  }
  return true;
}

const Type* Types::resolve(const Site& site, Name name) {
  const Type& type = load(name);
  if (!type.is_found) report_missing(site, type);
  if (type.klass == nullptr) return nullptr;
  if (type.klass->is(acc::kPublic)) {
    report_internal(site, type);
  } else if (!site.type->klass->in_same_package_as(*type.klass) && !is_forgiven(*site.type, *type.klass)) {
    fail(site, "IllegalAccessError", type.klass->java_name(), fmt::format("in {} it is not public", type.origin()),
         type);
    return nullptr;
  }
  return &type;
}

bool Types::is_forgiven(const Type& from, const Class& target) {
  return predate_strict_access(*from.klass, target) && from.place == load(target.name).place;
}

// The command line may well export the package, so this is no failure.
void Types::report_internal(const Site& site, const Type& target) {
  if (target.jdk_package == nullptr || target.jdk_package->is_exported) return;
  const std::string package = with_dots(package_of(target.name.text()));
  const std::string advice =
      fmt::format("it needs --add-exports {}/{}=ALL-UNNAMED", target.jdk_package->module, package);
  report_.add(Section::JdkInternal, {"IllegalAccessError", package, advice, site.type->origin(), {site.text()}});
}

// A library that has the class's package but not the class is of the wrong version. Null if there is none.
const Place* Types::find_library_of(Name missing) const {
  const std::string_view package = package_of(missing.text());
  if (packages::is_shared_by_libraries(package)) return nullptr;
  const auto found = libraries_.find(package);
  return found != libraries_.end() ? found->second : nullptr;
}

void Types::report_missing(const Site& site, const Type& missing) {
  constexpr const char* kError = "NoClassDefFoundError";
  const std::string name = with_dots(missing.name.text());
  std::string problem;
  if (missing.place != nullptr) {
    problem = fmt::format("its file in {} holds a class of another name", missing.origin());
  } else if (missing.jdk_package != nullptr) {
    problem = fmt::format("{} has its package, but not this class", missing.origin());
  } else if (const Place* library = find_library_of(missing.name)) {
    problem = fmt::format("{} has its package, but not this class", library->title());
  } else {
    const std::string package = with_dots(package_of(missing.name.text()));
    report_.add(Section::Absent, {kError,
                                  package.empty() ? name : package,
                                  "it is not on the class path",
                                  site.type->origin(),
                                  {with_dots(site.type->name.text())}});
    return;
  }
  fail(site, kError, name, problem, missing);
}

void Types::fail(const Site& site, const char* error, std::string subject, std::string problem, const Type& culprit,
                 const MemberRef* missing) {
  const Section section = is_caught(site, error) ? Section::Handled : Section::WillNotLink;
  Finding& finding =
      report_.add(section, {error, std::move(subject), std::move(problem), site.type->origin(), {site.text()}});
  if (finding.users.size() == 1 && finding.hints.empty()) hint_at_copies(culprit, missing, finding.hints);
}

void Types::hint_at_copies(const Type& culprit, const MemberRef* missing, std::vector<std::string>& hints) {
  if (missing == nullptr) {
    for (const Place* place : path_.places_with(culprit.name)) {
      if (place != culprit.place) hints.push_back(fmt::format("a shadowed copy is in {}", place->title()));
    }
    return;
  }
  std::vector<const Class*> lineage;
  for (const Class* klass = culprit.klass; klass != nullptr; klass = klass->super) lineage.push_back(klass);
  for (Class* above : culprit.klass->secondaries()) {
    if (above->is_interface()) lineage.push_back(above);
  }
  if (missing->name == "<init>") lineage.resize(1);
  for (const Class* klass : lineage) {
    for (const Place* place : path_.places_with(klass->name)) {
      if (place == load(klass->name).place ||
          !path_.has_member(*place, klass->name, missing->name, missing->descriptor))
        continue;
      hints.push_back(fmt::format("the shadowed copy of {} in {} has it", klass->java_name(), place->title()));
    }
    if (!hints.empty()) return;
  }
  auto offer = [&](const auto& member) {
    if (member.name() != missing->name) return;
    hints.push_back("it has " + explain::member_text(member.name().text(), member.descriptor().text()));
  };
  for (const Method& method : culprit.klass->methods()) offer(method);
  for (const Field& field : culprit.klass->fields()) offer(field);
}

}  // namespace ijen::doctor
