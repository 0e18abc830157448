package server

import (
	"crypto/subtle"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"tensormorph/internal/fault"
)

// checkHosts stops pages of other sites, and sites that have pointed their own name at this machine.
func checkHosts(options Options, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := hostName(r.Host)
		_, notAnAddress := netip.ParseAddr(host)
		if !options.allows(host) && (notAnAddress != nil || !options.AllowAddresses) {
			refuse(w, r, http.StatusForbidden, fault.New(host, "the server does not go by this name").
				WithCure("use localhost, or start tmorph with --allow-host %s", host))
			return
		}
		if origin := r.Header.Get("Origin"); origin != "" && !options.allowsOrigin(origin, r.Host) {
			refuse(w, r, http.StatusForbidden, fault.New(origin, "pages from there may not use this server").
				WithCure("if that is your own proxy, start tmorph with --allow-host and its name"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// hostName drops the port, because `ssh -L` changes it.
func hostName(hostAndPort string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: hostAndPort}).Hostname(), "."))
}

func (o Options) allows(host string) bool {
	if address, err := netip.ParseAddr(host); host == "localhost" || (err == nil && address.IsLoopback()) {
		return true
	}
	return slices.ContainsFunc(o.AllowedHosts, func(allowed string) bool { return host != "" && hostName(allowed) == host })
}

func (o Options) allowsOrigin(origin, requestHost string) bool {
	parsed, err := url.Parse(origin)
	return err == nil && (parsed.Host == requestHost || o.allows(hostName(parsed.Host)))
}

// requireToken takes no cookie, since a browser would send that to every other port of the same host.
func requireToken(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given, inHeader := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		if !inHeader {
			given = r.URL.Query().Get("token")
		}
		if token == "" || subtle.ConstantTimeCompare([]byte(given), []byte(token)) != 1 {
			w.Header().Set("WWW-Authenticate", "Bearer")
			refuse(w, r, http.StatusUnauthorized, fault.New("", "the token is missing, or is that of an earlier launch").
				WithCure("open the whole link that tmorph printed when it started"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// refuse answers in words to someone who has followed a link, and in JSON to a program.
func refuse(w http.ResponseWriter, r *http.Request, status int, problem error) {
	if strings.Contains(r.Header.Get("Accept"), "text/html") {
		http.Error(w, "Tensormorph: "+problem.Error()+".", status)
		return
	}
	writeProblem(w, status, problem)
}
