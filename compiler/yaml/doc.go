// Package yaml compiles a pipeline to the logical graph.
//
// A pipeline names datasets, and a dataset is a chain of steps whose expressions are SQL. [Parse] checks a file's
// form; [Document.Compile] looks up its tables and files and builds the graph. Both go on after an error, and
// report all of them, joined, each a *compiler.Error.
//
// A pipeline may include other files (include.go), and use templates (steps_use.go), whose steps are compiled in place
// with params of their own. A test (test.go) compiles the same pipeline with fixtures for its sources.
//
// A step is declared once, as a struct with tagged fields and a compile method. Decoding, [Schema] and [Reference]
// all read that declaration.
package yaml
