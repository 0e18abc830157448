package hubtest

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// The groups are the repository, the action, the revision and the file.
var (
	apiPath  = regexp.MustCompile(`^/api/models/([^/]+(?:/[^/]+)??)(?:/(revision|tree|commits|discussions|refs)(?:/([^/]+))?)?()$`)
	filePath = regexp.MustCompile(`^/(?:api/resolve-cache/models/)?([^/]+(?:/[^/]+)??)/(resolve)/([^/]+)/(.+)$`)
)

const smallFilePrefix = "/api/resolve-cache/models"

type object = map[string]any

func (s *Server) routeHub(r *http.Request) answer {
	parts := apiPath.FindStringSubmatch(r.URL.EscapedPath())
	if parts == nil {
		parts = filePath.FindStringSubmatch(r.URL.EscapedPath())
	}
	if parts == nil {
		return s.refuse(http.StatusNotFound, "")
	}
	name, action := parts[1], parts[2]
	revision, _ := url.PathUnescape(parts[3])
	path, _ := url.PathUnescape(parts[4])

	repo := s.repos[name]
	authorization := r.Header.Get("Authorization")
	denied := http.StatusUnauthorized
	if authorization != "" {
		denied = http.StatusNotFound
	}
	if repo == nil {
		return s.refuse(denied, "RepoNotFound")
	}
	allowed := repo.token == "" || authorization == "Bearer "+repo.token
	commit := repo.find(cmp.Or(revision, "main"))
	switch {
	case !allowed && !repo.gated:
		return s.refuse(denied, "RepoNotFound")
	case name != repo.name:
		return redirect(path, http.StatusTemporaryRedirect, strings.Replace(r.URL.RequestURI(), name, repo.name, 1))
	case action == "refs":
		return jsonAnswer(repo.refs())
	case action == "discussions":
		return s.discussion(repo, revision)
	case commit == "":
		return s.refuse(http.StatusNotFound, "RevisionNotFound")
	case action == "tree":
		return s.treePage(r, repo.commits[commit], allowed)
	case action == "commits":
		return s.commitsPage(r, repo, commit)
	case action != "resolve":
		return jsonAnswer(object{"id": repo.name, "sha": commit})
	case !allowed:
		return s.refuse(min(denied, http.StatusForbidden), "GatedRepo")
	}
	return s.resolve(r, repo.commits[commit], path).with("X-Repo-Commit", commit)
}

func (s *Server) resolve(r *http.Request, tree map[string]file, path string) answer {
	found, exists := tree[path]
	var way answer
	switch {
	case !exists:
		return s.refuse(http.StatusNotFound, "EntryNotFound")
	case s.options.Mirror || strings.HasPrefix(r.URL.Path, smallFilePrefix):
		return s.content(r, found)
	case found.lfsID == "":
		way = redirect(path, http.StatusTemporaryRedirect, smallFilePrefix+r.URL.EscapedPath())
	default:
		signature := rand.Text()
		s.signed[signature] = found
		way = redirect(path, http.StatusFound, s.cdn.URL+"/"+found.lfsID+"?Signature="+signature).
			with("X-Linked-Size", strconv.Itoa(len(found.data)))
	}
	return way.with("X-Linked-Etag", found.etag())
}

func (s *Server) routeCDN(r *http.Request) answer {
	found, valid := s.signed[r.URL.Query().Get("Signature")]
	if !valid {
		return s.refuse(http.StatusForbidden, "")
	}
	return s.content(r, found)
}

func (s *Server) content(r *http.Request, found file) answer {
	ignoreRanges := s.options.IgnoreRanges
	content := answer{kind: Content, file: found.path, serve: func(w http.ResponseWriter, r *http.Request) {
		if ignoreRanges {
			r.Header.Del("Range")
		}
		w.Header().Set("Content-Type", "application/octet-stream")
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(found.data))
	}}
	if s.options.Mirror && r.Header.Get("Range") != "" {
		return content
	}
	return content.with("ETag", found.etag())
}

func (s *Server) treePage(r *http.Request, tree map[string]file, showHashes bool) answer {
	entries := treeEntries(tree, showHashes)
	first, _ := strconv.Atoi(r.URL.Query().Get("cursor"))
	end := min(len(entries), first+cmp.Or(s.options.PageSize, 1000))
	page := jsonAnswer(entries[first:end])
	if end == len(entries) {
		return page
	}
	next := fmt.Sprintf("%s%s?recursive=true&cursor=%d", s.URL, r.URL.EscapedPath(), end)
	return page.with("Link", "<"+next+`>; rel="next"`)
}

func treeEntries(tree map[string]file, showHashes bool) []object {
	entries := []object{}
	folders := map[string]bool{}
	for _, path := range slices.Sorted(maps.Keys(tree)) {
		for end, letter := range path {
			if folder := path[:end]; letter == '/' && !folders[folder] {
				folders[folder] = true
				entries = append(entries, object{"type": "directory", "path": folder, "size": 0, "oid": gitID(nil)})
			}
		}
		listed := tree[path]
		entry := object{"type": "file", "path": path, "size": len(listed.data), "oid": listed.gitID}
		if id := listed.lfsID; id != "" {
			if !showHashes {
				id = strings.Repeat("*", len(id))
			}
			entry["lfs"] = object{"oid": id, "size": len(listed.data), "pointerSize": len(listed.pointer)}
		}
		entries = append(entries, entry)
	}
	return entries
}

func (s *Server) refuse(status int, code string) answer {
	if s.options.Mirror {
		status, code = http.StatusForbidden, ""
	}
	refusal := answer{kind: Refusal, serve: func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, http.StatusText(status), status)
	}}
	if code == "" {
		return refusal
	}
	return refusal.with("X-Error-Code", code)
}

func redirect(file string, status int, location string) answer {
	bare := answer{kind: Redirect, file: file, serve: func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
	}}
	return bare.with("Location", location)
}

func jsonAnswer(value any) answer {
	return answer{kind: API, serve: func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(value)
	}}
}

func (a answer) with(header, value string) answer {
	serve := a.serve
	a.serve = func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(header, value)
		serve(w, r)
	}
	return a
}

func (f file) etag() string { return strconv.Quote(cmp.Or(f.lfsID, f.gitID)) }
