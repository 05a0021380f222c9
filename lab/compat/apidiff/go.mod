// A module of its own, so that the tool does not choose versions for the product.
module github.com/upgradebot/upgradebot/lab/compat/apidiff

go 1.26.8

require (
	golang.org/x/exp v0.0.0-20251219203646-944ab1f22d93
	golang.org/x/tools v0.54.0
)

require (
	golang.org/x/mod v0.44.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
)
