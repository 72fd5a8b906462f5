/* The built-in providers, in the order in which they are listed. The folder NAME defines NAME_kind. */
BUILT_IN(stripe)
BUILT_IN(alipay)
BUILT_IN(wechat)
