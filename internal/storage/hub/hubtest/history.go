package hubtest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// OpenPullRequest starts refs/pr/N at the head of the branch that it is to be merged into, and returns that name.
func (r *Repo) OpenPullRequest(number int, target string) string {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	name := fmt.Sprintf("refs/pr/%d", number)
	r.revisions[name], r.targets[name] = r.revisions[target], target
	return name
}

func (r *Repo) refs() object {
	branches, pullRequests := []object{}, []object{}
	for _, name := range slices.Sorted(maps.Keys(r.revisions)) {
		if number, isPullRequest := strings.CutPrefix(name, "refs/pr/"); isPullRequest {
			pullRequests = append(pullRequests, object{"name": number, "ref": name, "targetCommit": r.revisions[name]})
		} else {
			branches = append(branches, object{"name": name, "ref": "refs/heads/" + name, "targetCommit": r.revisions[name]})
		}
	}
	return object{"branches": branches, "tags": []object{}, "converts": []object{}, "pullRequests": pullRequests}
}

func (s *Server) discussion(repo *Repo, number string) answer {
	name := "refs/pr/" + number
	if repo.revisions[name] == "" {
		return s.refuse(http.StatusNotFound, "")
	}
	return jsonAnswer(object{"isPullRequest": true, "changes": object{"base": "refs/heads/" + cmp.Or(repo.targets[name], "main")}})
}

func (s *Server) commitsPage(r *http.Request, repo *Repo, commit string) answer {
	var commits []object
	for ; commit != ""; commit = repo.parents[commit] {
		commits = append(commits, object{
			"id": commit, "title": "Upload files", "message": "", "date": "2025-01-02T12:00:00.000Z",
			"authors": []object{{"user": "someone"}},
		})
	}
	number, _ := strconv.Atoi(r.URL.Query().Get("p"))
	size := cmp.Or(s.options.PageSize, 50)
	end := min(len(commits), (number+1)*size)
	page := jsonAnswer(commits[min(number*size, end):end])
	if end == len(commits) {
		return page
	}
	return page.with("Link", fmt.Sprintf(`<%s%s?p=%d>; rel="next"`, s.URL, r.URL.EscapedPath(), number+1))
}
