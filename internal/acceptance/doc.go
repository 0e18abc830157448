// Package acceptance holds the tests of the real program as a process, and those that need more than the repository:
// the real Hub, and public test files.
package acceptance
