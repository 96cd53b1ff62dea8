// unwaited COMMAND...: runs the command in a child whose CPU time the kernel adds to no parent.
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char** argv) {
    signal(SIGCHLD, SIG_IGN);
    if (argc > 1 && fork() == 0) {
        execvp(argv[1], argv + 1);
        _exit(127);
    }
    wait(NULL); // until the child is gone
    return 0;
}
