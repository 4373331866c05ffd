package git

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
)

// allowedEnvironment keeps what git needs to find the user's settings and to reach a host.
// It drops the tokens of other services, and variables such as GIT_DIR that a hook inherits.
func allowedEnvironment(env map[string]string) map[string]string {
	allowed := map[string]string{}
	for name, value := range env {
		if runtime.GOOS == "windows" {
			name = strings.ToUpper(name)
		}
		if isAllowed(name) {
			allowed[name] = value
		}
	}
	// Git runs in other folders than the one from which these paths count.
	for _, name := range []string{"TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "GIT_SSL_CERT", "GIT_SSL_KEY", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM"} {
		if absolute, err := filepath.Abs(allowed[name]); err == nil && allowed[name] != "" && exists(absolute) {
			allowed[name] = absolute
		}
	}
	// Only some builds of git read the variables that Go and OpenSSL read. Go passes over
	// a path that is not there, such as a host's in a container, where git would trust no host at all.
	for gitName, name := range map[string]string{"GIT_SSL_CAINFO": "SSL_CERT_FILE", "GIT_SSL_CAPATH": "SSL_CERT_DIR"} {
		if allowed[gitName] == "" && exists(allowed[name]) {
			allowed[gitName] = allowed[name]
		}
	}
	return allowed
}

func exists(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func isAllowed(name string) bool {
	switch name {
	case "PATH", "HOME", "USER", "LOGNAME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "DEVELOPER_DIR",
		"SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "USERPROFILE", "HOMEDRIVE", "HOMEPATH", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "TEMP", "TMP",
		"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy", "NO_PROXY", "no_proxy",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH", "GIT_SSL_CERT", "GIT_SSL_KEY",
		"SSH_AUTH_SOCK", "GIT_SSH", "GIT_SSH_COMMAND", "GIT_SSH_VARIANT",
		"GIT_EXEC_PATH", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_COUNT":
		return true
	}
	return strings.HasPrefix(name, "GIT_CONFIG_KEY_") || strings.HasPrefix(name, "GIT_CONFIG_VALUE_")
}

// addSettings puts settings after those that the user gave in the same way.
// Unlike arguments, they do not show in a list of processes.
func addSettings(env map[string]string, settings []setting) {
	count, _ := strconv.Atoi(env["GIT_CONFIG_COUNT"])
	count = max(count, 0)
	for _, s := range settings {
		env["GIT_CONFIG_KEY_"+strconv.Itoa(count)] = s.key
		env["GIT_CONFIG_VALUE_"+strconv.Itoa(count)] = s.value
		count++
	}
	env["GIT_CONFIG_COUNT"] = strconv.Itoa(count)
}
