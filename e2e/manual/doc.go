// Package manual holds the README and docs/ to the product. It has only tests.
//
// A page with a console block is followed from top to bottom, in a folder that has a copy of examples/:
//
//   - In a console block, each line that begins with "$ " is run, and must print the lines below it. A line "..."
//     stands for any lines. A command must succeed, unless it ends in the comment "# fails".
//   - A block whose first line is a comment with a file's name is saved as that file. After "Add to", it is appended.
//     If the block is a diff, it is applied.
//
// A page that shows Pkl is followed again with "pkl" for "kcl" and ".pkl" for ".k". The commands must then end as they
// did, and a message that led to a KCL file must lead to its twin. "# KCL" or "# Pkl" keeps a command to one language.
//
// UPDATE=1 writes what the commands print into the pages.
package manual
