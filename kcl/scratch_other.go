//go:build !unix

package kcl

func own(string) (disown func()) { return func() {} }

func abandoned(string) bool { return false }
