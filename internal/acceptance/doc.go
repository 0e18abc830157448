// Package acceptance holds the tests that need more than the repository: the real Hub, and public test files.
package acceptance
