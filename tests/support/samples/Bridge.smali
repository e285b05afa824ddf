.class Lorg/example/my_app/Bridge;
.super Ljava/lang/Object;

.field static final WIDE:J
.field field:D

.method static native start()V
.end method

.method native add(II)I
.end method

.method native add([Ljava/lang/String;)I
.end method

.method native größe()V
.end method

.method ordinary()I
    .registers 2
    const/4 v0, 0x1
    return v0
.end method
