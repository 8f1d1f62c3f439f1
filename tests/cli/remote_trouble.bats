# A remote that is down, slow, full or wrong: one warning, a bounded delay, and the right result.
# shellcheck disable=SC2016,SC2030,SC2031 # nginx has variables too, and each test its own exports

load common
load jobs
load remote

setup() {
    enter_scratch
    export KE_ASSETS_REMOTE_TIMEOUT=2
}

teardown() {
    stop_server
}

# Leaves a full remote, and a machine with no state.
fill() {
    cook --remote store/team --remote-write
    new_machine
}

@test "a server that is down" {
    serve
    stop_server
    some_jobs 40
    cook --remote "$URL" --remote-write --warnings-as-errors
    one_warning "remote cache $URL: "
    contains "$(<result.json)" "going on without it"
}

@test "a server that is killed in the middle of downloads" {
    some_jobs 3
    for name in a b c; do
        big_job $name 2000
    done
    fill
    serve 'limit_rate 500k;'
    cook --remote "$URL" &
    half_fetched() {
        [[ -n $(find cache -name '.ke-draft-*' -size +100k 2>/dev/null) ]]
    }
    wait_for half_fetched
    stop_server
    wait $!
    one_warning "going on without it"
    same "$(find cache -name '.ke-draft-*')" ""
}

@test "a server that is killed between uploads" {
    serve
    some_jobs 20 'sleep 30'
    cook -j 1 --remote "$URL" --remote-write &
    wait_for grep -q PUT requests.log
    stop_server
    wait $!
    one_warning "remote cache $URL: "
    new_machine
    cook -j 8 --remote store/team
    no_warning
    (($(jq .cached result.json) > 0))
}

@test "a server that never answers" {
    serve
    kill -STOP "$SERVER"
    some_jobs 40
    KE_ASSETS_REMOTE_TIMEOUT=0.2 cook --remote "$URL" --remote-write
    one_warning "no answer for 0.2 s"
}

@test "a server that trickles" {
    big_job a 500
    fill
    serve 'limit_rate 1k;'
    KE_ASSETS_REMOTE_TIMEOUT=0.5 cook --remote "$URL"
    one_warning "too slow for 0.5 s"
}

@test "a server that always answers, but late" {
    some_jobs 120
    serve 'limit_req zone=pace burst=100;'
    KE_ASSETS_REMOTE_TIMEOUT=0.6 cook -j 2 --remote "$URL"
    one_warning "(KE_ASSETS_REMOTE_TIMEOUT); going on without it"
    (($(requests length) < 100))
}

@test "a busy server is asked again, when it says" {
    some_jobs 1
    fill
    serve 'add_header Retry-After 1 always; if (-f $document_root/busy) { return 429; }'
    touch store/busy
    KE_ASSETS_REMOTE_TIMEOUT=10 cook --remote "$URL" &
    wait_for grep -q '"status": 429' requests.log
    rm store/busy
    wait $!
    no_warning
    same "$(traffic) $(requests '.[1].time - .[0].time > 0.99')" "1 0 true"
}

@test "errors are tried again only where that can help" {
    some_jobs 1
    tries() {
        serve "$1"
        new_machine
        KE_ASSETS_REMOTE_TIMEOUT=1 cook --remote "$URL" --remote-write
        one_warning "$2"
        same "$(requests length)" "$3"
    }
    tries 'return 503;' "HTTP 503" 5
    tries 'return 444;' "going on without it" 5
    tries 'add_header Retry-After 3600 always; return 429;' "HTTP 429" 1
    tries 'return 403;' "HTTP 403" 1
    tries 'return 302 $request_uri;' "HTTP 302" 6
    tries "return 302 file://$PWD/src/1.job;" "HTTP 302" 1
}

@test "a server that is full or takes no uploads is still read" {
    some_jobs 3
    fill
    some_jobs 40
    serve 'if ($request_method = PUT) { return 507; }'
    cook --remote "$URL" --remote-write
    one_warning "HTTP 507 (the server is full); uploads have stopped"
    same "$(traffic)" "3 0"
    (($(requests 'map(select(.method == "PUT")) | length') <= 8))
    serve 'dav_methods off;'
    new_machine
    cook --remote "$URL" --remote-write
    one_warning "HTTP 405 (the server must allow PUT)"
}

@test "an entry that is too large does not hold up the others" {
    serve 'client_max_body_size 100k;'
    some_jobs 5
    big_job large 900
    big_job larger 3000
    cook --remote "$URL" --remote-write
    one_warning "HTTP 413"
    same "$(traffic)" "0 5"
}

@test "damaged objects are cooked again, and replaced by whoever may write" {
    some_jobs 6 "say $(printf '%0500d' 0)"
    fill
    serve
    mapfile -t files < <(objects)
    truncate -s 0 "${files[0]}"
    truncate -s -1 "${files[1]}"
    printf x | dd of="${files[2]}" bs=1 seek=200 conv=notrunc status=none
    cp "${files[5]}" "${files[3]}"
    echo '<html>Please sign in</html>' >"${files[4]}"
    cook --remote "$URL"
    one_warning "is damaged; such entries are cooked here, and --remote-write replaces them"
    same "$(counts), $(traffic)" "5 1 0 0, 1 0"
    new_machine
    cook --remote "$URL" --remote-write
    one_warning "is damaged"
    same "$(traffic)" "1 5"
    new_machine
    cook --remote "$URL"
    no_warning
    same "$(traffic)" "6 0"
}

@test "a server that gives one page for everything is soon left alone" {
    serve 'return 200 "<html>Please sign in</html>";'
    some_jobs 64
    cook -j 2 --remote "$URL"
    one_warning "is damaged"
    (($(requests length) <= 32 + 16))
}

@test "S3's errors are told apart by their codes, and nothing else of them is shown" {
    serve
    export AWS_ENDPOINT_URL=http://127.0.0.1:$PORT AWS_ACCESS_KEY_ID=tester
    export AWS_SECRET_ACCESS_KEY=s3cret AWS_SESSION_TOKEN=t0ken KE_ASSETS_REMOTE_TIMEOUT=1
    some_jobs 1
    answered() {
        serve "if (\$request_method = GET) {
            return $1 '<Error><Code>$2</Code><Token>\$http_x_amz_security_token</Token></Error>'; }"
        new_machine
        cook --remote s3://team --remote-write 2>stderr
        one_warning "HTTP $1 $2"
        same "$(requests 'map(.method) | join(" ")')" "$3"
        run ! grep -rE 's3cret|t0ken' stderr result.json out cache
    }
    answered 404 NoSuchBucket GET
    answered 403 SignatureDoesNotMatch GET
    answered 400 ExpiredToken GET
    answered 403 AccessDenied "GET GET PUT"
    answered 400 RequestTimeout "GET GET GET GET GET"
    answered 503 SlowDown "GET GET GET GET GET"
}

@test "a folder that is missing, is a file, or takes no writes" {
    some_jobs 3
    cook --remote unmounted
    one_warning "remote cache unmounted: there is no such folder"
    [[ ! -e unmounted ]]
    put file text
    new_machine
    cook --remote file --remote-write
    one_warning "there is no such folder"
    mkdir blocked
    ln -s nowhere blocked/jobs
    new_machine
    cook --remote blocked --remote-write
    one_warning "uploads have stopped"
}
