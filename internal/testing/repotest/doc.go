// Package repotest holds the tests that span all servers.
package repotest
