// Package attr declares the arguments of a typed resource. From one declaration come
// the SDK's schema, the checks, and the conversion to and from the object's JSON.
//
// It works on two sorts of plain tree. Arguments are shaped as Terraform has them: snake_case
// names, and each block a list. An object is shaped as the API server has it. The package is pure.
package attr
