// MinGW's GCC frees a thread's `thread_local` objects before it runs their destructors (GCC bug 80816). Both steps hang
// on pthread keys, which are served in the order of their making. So this stands in for its list of destructors, with a
// key that is made before any other.

#if defined(__MINGW32__) && !defined(__clang__)

#include <pthread.h>

#include <memory>

namespace {

struct Destructor {
    void (*run)(void*);
    void* object;
    Destructor* next;
};

pthread_key_t destructors;

void run_destructors(void* first) {
    for (std::unique_ptr<Destructor> item(static_cast<Destructor*>(first)); item; item.reset(item->next))
        item->run(item->object);
}

[[gnu::constructor(101)]] void make_key() {
    pthread_key_create(&destructors, run_destructors);
}

}  // namespace

extern "C" int __cxa_thread_atexit(void (*run)(void*), void* object, void* /*module*/) noexcept {
    auto* next = static_cast<Destructor*>(pthread_getspecific(destructors));
    return pthread_setspecific(destructors, new Destructor{run, object, next});
}

#endif
