// The class of a lambda. It has the members of the one that LambdaMetafactory would make, since libraries look at them.
#pragma once

#include "linking/bootstraps/call_site.h"

namespace ijen {

struct Lambda {
  const ResolvedSite& site;               // Its parameters are captured, and its name is the interface method's.
  std::vector<Class*> interfaces;         // Each once.
  std::vector<const Signature*> methods;  // The interface method as it is declared, and then the bridges.
  const Signature* instantiated;          // The same, with its type arguments filled in.
  bool is_serializable;

  RefKind kind;
  Class* referenced;
  Method* body;
  Signature call;  // The body's, with any receiver as a parameter and a new object as the result.
};

void write_lambda_class(ClassWriter& writer, const Lambda& lambda);

}  // namespace ijen
