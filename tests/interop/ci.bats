# The GitHub Actions workflow and the nginx configuration in examples/ci.

load ../cli/common
load ../cli/jobs
load ../cli/remote
load ci

teardown() {
    end_daemons
}

@test "actionlint accepts the workflow" {
    find_program actionlint actionlint || skip "no actionlint, and no micromamba could install it"
    actionlint "$REPO/examples/ci/github.yml"
}

@test "the workflow's commands give the bundle of one machine" {
    real_sources assets
    mkdir -p tool/bin
    ln -s "$KE_BUILD/ke-assets" tool/bin
    # step SUBCOMMAND FURTHER_LINES
    step() {
        new_machine
        REMOTE=shared bash -ec "$(grep -A "$2" "bin/ke-assets $1" "$REPO/examples/ci/github.yml" |
            sed 's/run://' | paste -sd ' ')"
    }
    for number in 1 2 3 4; do
        SHARD=$number/4 step cook 0
    done
    run -0 step bundle 1
    contains "$output" "0 cooked"
    jq -e .traceEvents trace.json
    equals_one_machine assets cooked
}

@test "nginx.conf lets anybody read, and only its users write" {
    command -v nginx >/dev/null || skip "nginx is missing; run make deps interop"
    port=$(free_ports 1)
    make_certificate
    echo 'ci:{PLAIN}pa55' >writers.htpasswd
    sed -e "s|listen 443|listen 127.0.0.1:$port|" -e "s#/\(etc\|srv\)/ke-assets#$PWD#" \
        "$REPO/examples/ci/nginx.conf" >site.conf
    nginx_frame "include $PWD/site.conf;" >nginx.conf
    daemon nginx -p "$PWD" -c nginx.conf -e nginx.log
    wait_for test -s nginx.pid

    export SSL_CERT_FILE=certificate.pem
    big_job large 3000
    cook --remote "https://127.0.0.1:$port/game" --remote-write
    one_warning "HTTP 401"
    rm -r out
    KE_ASSETS_REMOTE_USER=ci KE_ASSETS_REMOTE_PASSWORD=pa55 \
        cook --remote "https://127.0.0.1:$port/game" --remote-write
    new_machine
    cook --remote "https://127.0.0.1:$port/game"
    same "$(traffic)" "1 0"
}
