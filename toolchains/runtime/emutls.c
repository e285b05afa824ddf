// Thread-local variables before API 29, whose loader has no ELF TLS: clang turns each access into
// a call of __emutls_get_address.
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// Clang emits one of these for each variable.
typedef struct {
  size_t size, alignment;
  size_t number;  // counts from 1; 0 until first used
  const void* initial_value;
} Variable;

typedef struct {
  size_t rounds_left, capacity;
  void* values[];
} Table;

static pthread_mutex_t numbering = PTHREAD_MUTEX_INITIALIZER;
static size_t variable_count;
static pthread_key_t table_key;

// Other keys' destructors may still use thread-locals; before API 23, C++ destructors run from one.
// So the table outlives as many rounds of key destructors as it can.
static void ReleaseTable(void* pointer) {
  Table* table = pointer;
  if (--table->rounds_left > 0) {
    pthread_setspecific(table_key, table);
    return;
  }
  for (size_t i = 0; i < table->capacity; ++i) free(table->values[i]);
  free(table);
}

// After dlclose, a thread that exits must not call ReleaseTable.
__attribute__((destructor)) static void DeleteKey(void) {
  if (variable_count > 0) pthread_key_delete(table_key);
}

static size_t AssignNumber(Variable* variable) {
  pthread_mutex_lock(&numbering);
  if (variable_count == 0 && pthread_key_create(&table_key, ReleaseTable) != 0) abort();
  if (variable->number == 0)
    __atomic_store_n(&variable->number, ++variable_count, __ATOMIC_RELEASE);
  pthread_mutex_unlock(&numbering);
  return variable->number;
}

static Table* Grow(Table* table, size_t capacity) {
  size_t old_capacity = table ? table->capacity : 0;
  table = realloc(table, sizeof(Table) + capacity * sizeof(void*));
  if (!table) abort();
  if (old_capacity == 0) table->rounds_left = PTHREAD_DESTRUCTOR_ITERATIONS - 1;
  memset(table->values + old_capacity, 0, (capacity - old_capacity) * sizeof(void*));
  table->capacity = capacity;
  pthread_setspecific(table_key, table);
  return table;
}

static void* NewValue(const Variable* variable) {
  void* value = memalign(variable->alignment, variable->size);
  if (!value) abort();
  return variable->initial_value ? memcpy(value, variable->initial_value, variable->size)
                                 : memset(value, 0, variable->size);
}

void* __emutls_get_address(Variable* variable) {
  size_t number = __atomic_load_n(&variable->number, __ATOMIC_ACQUIRE);
  if (number == 0) number = AssignNumber(variable);
  Table* table = pthread_getspecific(table_key);
  if (!table || table->capacity < number) table = Grow(table, 2 * number);
  if (!table->values[number - 1]) table->values[number - 1] = NewValue(variable);
  return table->values[number - 1];
}
